//! `orders make COUNT FILE` writes a container file of seeded orders; `orders check COUNT FILE` fails on any other.

use codec_harness::floor::{Decode, container};
use codec_harness::shapes::{Order, Shape};

fn main() -> std::io::Result<()> {
    let [_, command, count, path] = &std::env::args().collect::<Vec<_>>()[..] else {
        panic!("usage: orders make|check COUNT FILE");
    };
    let orders = Order::values(count.parse().unwrap());
    if command == "make" {
        let mut file = Vec::new();
        container::write("null", orders, &mut file);
        return std::fs::write(path, file);
    }
    let mut expected = orders.iter();
    container::read("null", &std::fs::read(path)?, |block| assert!(Order::decode(block).as_ref() == expected.next()));
    assert_eq!(expected.len(), 0, "records are missing");
    Ok(())
}
