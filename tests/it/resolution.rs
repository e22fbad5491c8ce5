use avro_core::random::Generator;
use avro_core::resolve::incompatibilities;
use avro_core::{Resolver, Value};
use avro_tests::random::RandomSchema;

#[test]
fn evolved() {
    for seed in 0..500 {
        let old = if seed % 2 == 0 { RandomSchema::new(seed) } else { RandomSchema::with_awkward_names(seed) };
        let (writer, reader) = (old.schema(), old.evolve(seed).schema());
        old.evolve_carelessly(seed).schema();
        assert_eq!(incompatibilities(&writer, &reader), [], "{seed}");
        let bytes = Generator::awkward(seed).bytes(&writer).unwrap();
        assert_eq!(Value::decode(&writer, &bytes).unwrap().encode(&writer).unwrap(), bytes);
        Resolver::new(&writer, &reader).unwrap().decode::<Value>(&bytes).unwrap();
    }
}
