import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/** {@code Files cat FILE} and {@code Files write SCHEMA OUT} do the jobs of avroctl's commands. */
final class Files {
  public static void main(String[] arguments) throws IOException {
    if (arguments[0].equals("cat")) {
      cat(new File(arguments[1]));
    } else {
      write(new Schema.Parser().parse(new File(arguments[1])), new File(arguments[2]));
    }
  }

  private static void cat(File file) throws IOException {
    try (var records = new DataFileReader<>(file, new GenericDatumReader<>())) {
      var output = new BufferedOutputStream(System.out, 1 << 16);
      var encoder = EncoderFactory.get().jsonEncoder(records.getSchema(), output, false);
      var writer = new GenericDatumWriter<>(records.getSchema());
      for (Object record = null; records.hasNext(); ) {
        record = records.next(record);
        writer.write(record, encoder);
      }
      encoder.flush();
    }
  }

  private static void write(Schema schema, File file) throws IOException {
    var decoder = DecoderFactory.get().jsonDecoder(schema, System.in);
    var reader = new GenericDatumReader<>(schema);
    try (var writer = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
      writer.create(schema, file);
      for (Object record = null; ; ) {
        record = reader.read(record, decoder);
        writer.append(record);
      }
    } catch (EOFException end) {
      // The JSON decoder has no other way to say that the input is over.
    }
  }
}
