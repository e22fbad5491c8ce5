import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.message.BinaryMessageDecoder;
import org.apache.avro.message.BinaryMessageEncoder;

/** The commands that move datums, given as hex, in and out of Avro's formats. */
final class Formats {
  private static final HexFormat HEX = HexFormat.of();

  /** Keeps the order of maps, so a datum is written back as it came. The fast reader would not. */
  private static final GenericData MODEL =
      new GenericData() {
        @Override
        public Object newMap(Object old, int size) {
          return new LinkedHashMap<Object, Object>();
        }
      }.setFastReaderEnabled(false);

  private Formats() {}

  static Object write(JsonNode arguments) throws IOException {
    var schema = schema(arguments, "schema");
    var file = new File(arguments.get("path").asText());
    var values = new ArrayList<Object>();
    for (var datum : arguments.get("datums")) {
      values.add(decode(schema, schema, datum));
    }
    var writer = new GenericDatumWriter<Object>(schema, MODEL);
    switch (arguments.get("format").asText()) {
      case "json" -> {
        try (var output = Files.newOutputStream(file.toPath())) {
          var encoder = EncoderFactory.get().jsonEncoder(schema, output);
          for (var value : values) {
            writer.write(value, encoder);
          }
          encoder.flush();
        }
      }
      case "single-object" -> {
        var encoder = new BinaryMessageEncoder<Object>(MODEL, schema);
        var lines = new ArrayList<String>();
        for (var value : values) {
          lines.add(HEX.formatHex(encoder.encode(value).array()));
        }
        Files.write(file.toPath(), lines);
      }
      default -> {
        try (var container = new DataFileWriter<>(writer)) {
          container.setCodec(CodecFactory.fromString(arguments.get("format").asText()));
          container.setSyncInterval(arguments.get("block").asInt()).create(schema, file);
          for (var value : values) {
            container.append(value);
          }
        }
      }
    }
    return null;
  }

  static List<String> read(JsonNode arguments) throws IOException {
    var schema = schema(arguments, "schema");
    var file = new File(arguments.get("path").asText());
    var datums = new ArrayList<String>();
    switch (arguments.get("format").asText()) {
      case "json" -> {
        var reader = new GenericDatumReader<Object>(schema, schema, MODEL);
        for (var line : Files.readAllLines(file.toPath())) {
          var decoder = DecoderFactory.get().jsonDecoder(schema, line);
          datums.add(encode(schema, reader.read(null, decoder)));
        }
      }
      case "single-object" -> {
        var decoder = new BinaryMessageDecoder<Object>(MODEL, schema);
        for (var line : Files.readAllLines(file.toPath())) {
          datums.add(encode(schema, decoder.decode(HEX.parseHex(line))));
        }
      }
      default -> {
        var reader = new GenericDatumReader<Object>(null, null, MODEL);
        try (var container = new DataFileReader<>(file, reader)) {
          for (var value : container) {
            datums.add(encode(container.getSchema(), value));
          }
        }
      }
    }
    return datums;
  }

  static List<Map<String, String>> resolve(JsonNode arguments) throws IOException {
    var writer = schema(arguments, "writer");
    var reader = schema(arguments, "reader");
    var outcomes = new ArrayList<Map<String, String>>();
    for (var datum : arguments.get("datums")) {
      try {
        outcomes.add(Map.of("datum", encode(reader, decode(writer, reader, datum))));
      } catch (AvroRuntimeException error) {
        outcomes.add(Map.of("refused", error.toString()));
      }
    }
    return outcomes;
  }

  private static Schema schema(JsonNode arguments, String key) {
    // The check of defaults fails on one that holds the record around it.
    return new Schema.Parser().setValidateDefaults(false).parse(arguments.get(key).asText());
  }

  private static Object decode(Schema writer, Schema reader, JsonNode datum) throws IOException {
    var decoder = DecoderFactory.get().binaryDecoder(HEX.parseHex(datum.asText()), null);
    return new GenericDatumReader<>(writer, reader, MODEL).read(null, decoder);
  }

  private static String encode(Schema schema, Object value) throws IOException {
    var bytes = new ByteArrayOutputStream();
    var encoder = EncoderFactory.get().directBinaryEncoder(bytes, null);
    new GenericDatumWriter<>(schema, MODEL).write(value, encoder);
    return HEX.formatHex(bytes.toByteArray());
  }
}
