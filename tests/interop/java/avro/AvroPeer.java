import java.io.IOException;
import java.util.Map;

/** Apache Avro for Java, as an RPC client, an RPC server and a codec. */
public final class AvroPeer {
  private AvroPeer() {}

  public static void main(String[] arguments) throws IOException {
    var clients = new Clients();
    var servers = new Servers();
    Commands.obey(
        Map.of(
            "serve", servers::serve,
            "received", servers::received,
            "connect", clients::connect,
            "call", clients::call,
            "naps", clients::naps,
            "ping", clients::ping,
            "write", Formats::write,
            "read", Formats::read,
            "resolve", Formats::resolve));
  }
}
