import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/** Avro's JSON encoding, in which the driver gives and takes the values of calls. */
final class Json {
  private Json() {}

  static Object decode(Schema schema, JsonNode json) throws IOException {
    var decoder = DecoderFactory.get().jsonDecoder(schema, json.toString());
    return new GenericDatumReader<>(schema).read(null, decoder);
  }

  static JsonNode encode(Schema schema, Object datum) throws IOException {
    var text = new ByteArrayOutputStream();
    var encoder = EncoderFactory.get().jsonEncoder(schema, text);
    new GenericDatumWriter<>(schema).write(datum, encoder);
    encoder.flush();
    return Commands.JSON.readTree(text.toString(UTF_8));
  }
}
