//! Container files.

use std::hint::black_box;

use avro_core::container::{FileReader, WriteOptions};
use avro_core::{Encode, HasSchema};
use codec_harness::floor::container::{Fixture, consume};
use codec_harness::{Suite, floor, keep};

use crate::generated::{Order, OrderView};

pub fn register(suite: &mut Suite, codec: &'static str) {
    let fixture = Fixture::new(codec);
    let open = move || FileReader::new(fixture.file).unwrap();
    let orders = keep(open().records::<Order>().map(Result::unwrap).collect::<Vec<_>>());
    fixture.reader(suite, "ours", move || consume(open().records::<Order>()));

    // Checking the file checks the records that were read, too.
    fixture.writer(suite, "ours", move |file| {
        let options = WriteOptions::default().codec(codec.parse().unwrap());
        let mut writer = options.create(file, Order::schema()).unwrap();
        orders.iter().for_each(|order| writer.write(order).unwrap());
        writer.finish().unwrap();
    });

    let (mut file, mut copies) = (open(), Vec::new());
    while let Some(view) = file.read::<OrderView>().unwrap() {
        copies.push(Order::from(view).encode());
    }
    floor::check(&copies, fixture.orders);
    fixture.reader(suite, "borrowed", move || {
        let (mut file, mut count) = (open(), 0);
        while let Some(view) = &file.read::<OrderView>().unwrap() {
            black_box(view);
            count += 1;
        }
        count
    });
}
