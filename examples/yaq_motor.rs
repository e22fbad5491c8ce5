//! Moves the motor of a yaq daemon, waits for it to arrive, and prints its position.
//!
//!     cargo run --example yaq_motor -- yaq://127.0.0.1:38000 0.5

use std::time::Duration;

use avro_ipc::BoxError;

avro_core::include_generated!("motor");
use yaq::MotorClient;

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let [url, destination] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: yaq_motor URL POSITION".into());
    };
    let motor = MotorClient::connect(url).await?;
    let units = motor.get_units().await?.map_or_else(String::new, |units| format!(" {}", units.escape_debug()));
    println!("from {}{units}", motor.get_position().await?);

    motor.set_position(destination.parse()?).await?;
    while motor.busy().await? {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    println!("at {}{units}", motor.get_position().await?);
    Ok(())
}
