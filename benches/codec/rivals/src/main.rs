//! The codec cases of other Avro crates, prost and the floor: `codec-rivals [SHAPE...]`.

mod container;
mod datum;
mod proto;

use codec_harness::evolution::Evolution;
use codec_harness::{Suite, floor, shapes};

fn main() {
    apache_avro::util::max_decode_recursion_depth(256);
    let mut suite = Suite::default();
    datum::register::<shapes::Small, proto::Small>(&mut suite);
    datum::register::<shapes::Order, proto::Order>(&mut suite);
    datum::register::<shapes::Series, proto::Series>(&mut suite);
    datum::register::<shapes::Text, proto::Text>(&mut suite);
    datum::register::<shapes::Sparse, proto::Sparse>(&mut suite);
    datum::register::<shapes::Deep, proto::Deep>(&mut suite);
    datum::register::<shapes::Events, proto::Events>(&mut suite);
    datum::register::<shapes::Counters, proto::Counters>(&mut suite);
    datum::register::<shapes::Blob, proto::Blob>(&mut suite);
    suite.shape("order-items", |suite| datum::resolve(suite, Evolution::nested()));
    for codec in floor::container::CODECS {
        suite.shape(codec, |suite| container::register(suite, codec));
    }
    suite.serve();
}
