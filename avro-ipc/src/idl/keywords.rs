//! The words that IDL gives a meaning to. Each may still be a name wherever that is not ambiguous.

use avro_core::schema::build::is_primitive;

/// A word that stands for a primitive with a logical type.
pub(super) struct LogicalKeyword {
    pub(super) word: &'static str,
    pub(super) primitive: &'static str,
    pub(super) logical_type: &'static str,
}

pub(super) const LOGICAL: [LogicalKeyword; 5] = [
    LogicalKeyword { word: "date", primitive: "int", logical_type: "date" },
    LogicalKeyword { word: "time_ms", primitive: "int", logical_type: "time-millis" },
    LogicalKeyword { word: "timestamp_ms", primitive: "long", logical_type: "timestamp-millis" },
    LogicalKeyword { word: "local_timestamp_ms", primitive: "long", logical_type: "local-timestamp-millis" },
    LogicalKeyword { word: "uuid", primitive: "string", logical_type: "uuid" },
];

const OTHERS: &str = "protocol namespace import idl schema enum fixed error record array map union decimal \
                      true false NaN Infinity void oneway throws";

pub(super) fn is_keyword(word: &str) -> bool {
    is_primitive(word) || LOGICAL.iter().any(|it| it.word == word) || OTHERS.split(' ').any(|other| other == word)
}
