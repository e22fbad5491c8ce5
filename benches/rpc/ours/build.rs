use avro_build::{Config, Error};

fn main() -> Result<(), Error> {
    avro_build::compile("../echo.avpr")?;
    Config::new().output("next").server(false).compile(["../echo-next.avpr"])
}
