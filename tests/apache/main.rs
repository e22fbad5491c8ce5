//! Checks against the test data of the Apache Avro repository, read in place.
