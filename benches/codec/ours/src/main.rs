//! Our codec cases, all through the public API with default settings: `codec-ours [SHAPE...]`.

mod container;
mod datum;
mod growth;

use codec_harness::evolution::Evolution;
use codec_harness::{Suite, floor, shapes};

mod generated {
    avro_core::include_generated!();
}

macro_rules! register {
    ($suite:expr, $name:literal, $type:ident, $view:ty) => {{
        mod evolved {
            include!(concat!(env!("OUT_DIR"), "/", $name, ".evolved.rs"));
        }
        datum::register::<shapes::$type, generated::$type, $view, evolved::Evolved>($suite);
    }};
}

fn main() {
    let mut suite = Suite::default();
    register!(&mut suite, "small", Small, generated::SmallView);
    register!(&mut suite, "order", Order, generated::OrderView);
    register!(&mut suite, "series", Series, generated::Series);
    register!(&mut suite, "text", Text, generated::TextView);
    register!(&mut suite, "sparse", Sparse, generated::SparseView);
    register!(&mut suite, "deep", Deep, generated::DeepView);
    register!(&mut suite, "union", Events, generated::EventsView);
    register!(&mut suite, "map", Counters, generated::CountersView);
    register!(&mut suite, "bytes", Blob, generated::BlobView);
    suite.shape("order-items", |suite| datum::resolve::<_, generated::Order>(suite, Evolution::nested()));
    for codec in floor::container::CODECS {
        suite.shape(codec, |suite| container::register(suite, codec));
    }
    suite.shape("x1", |suite| growth::register(suite, 1_000));
    suite.shape("x10", |suite| growth::register(suite, 10_000));
    suite.serve();
}
