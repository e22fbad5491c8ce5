import com.fasterxml.jackson.databind.JsonNode;
import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.avro.AvroRemoteException;
import org.apache.avro.Protocol;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.ipc.SaslSocketServer;
import org.apache.avro.ipc.Server;
import org.apache.avro.ipc.generic.GenericResponder;
import org.apache.avro.ipc.jetty.HttpServer;
import org.apache.avro.ipc.netty.NettyServer;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/** The commands that start and question servers. */
final class Servers {
  private final Map<Integer, Shelf> shelves = new HashMap<>();

  int serve(JsonNode arguments) throws IOException, InterruptedException {
    var protocol = Protocol.parse(new File(arguments.get("protocol").asText()));
    var shelf = new Shelf(protocol, arguments.path("replies"));
    var server = listen(shelf, arguments);
    server.start();
    shelves.put(server.getPort(), shelf);
    return server.getPort();
  }

  List<JsonNode> received(JsonNode arguments) {
    return shelves.get(arguments.get("port").asInt()).received;
  }

  @SuppressWarnings("deprecation") // SocketServer is the only one with the bare framing.
  private static Server listen(Shelf shelf, JsonNode arguments)
      throws IOException, InterruptedException {
    var address = new InetSocketAddress(Commands.HOST, 0);
    var tls = Layers.serverTls(arguments);
    var scheme = arguments.get("scheme").asText();
    return switch (scheme) {
      case "http" -> new HttpServer(shelf, address);
      case "https" -> {
        var factory = new SslContextFactory.Server();
        factory.setSslContext(tls.context());
        yield new HttpServer(
            shelf, new SslConnectionFactory(factory, "http/1.1"), Commands.HOST, 0);
      }
      case "tcp", "tls" -> new NettyServer(shelf, address, Layers.pipeline(arguments, tls));
      case "avro" -> new SaslSocketServer(shelf, address);
      case "socket" -> new org.apache.avro.ipc.SocketServer(shelf, address);
      default -> throw new IllegalArgumentException("no server for " + scheme);
    };
  }

  /** The shelf service, or whatever the given replies answer. */
  private static final class Shelf extends GenericResponder {
    private final List<JsonNode> received = new CopyOnWriteArrayList<>();
    private final JsonNode replies;

    Shelf(Protocol protocol, JsonNode replies) {
      super(protocol);
      this.replies = replies;
    }

    @Override
    public Object respond(Protocol.Message message, Object request) throws Exception {
      var name = message.getName();
      var parameters = (GenericRecord) request;
      if (replies.has(name) || message.isOneWay()) {
        received.add(Json.encode(message.getRequest(), parameters));
        return message.isOneWay() ? null : Json.decode(message.getResponse(), replies.get(name));
      }
      return switch (name) {
        case "add" ->
            message.getRequest().getFields().stream()
                .mapToInt(field -> (Integer) parameters.get(field.name()))
                .sum();
        case "get" -> item(parameters.get("key").toString());
        case "echo" -> parameters.get("data");
        case "nap" -> {
          Thread.sleep((Integer) parameters.get("ms"));
          yield parameters.get("ms");
        }
        case "clear" -> null;
        default -> throw new IllegalArgumentException("no handler for " + name);
      };
    }

    private GenericRecord item(String key) throws AvroRemoteException {
      return switch (key) {
        case "nope" -> throw new AvroRemoteException(record("Missing").set("key", key).build());
        case "locked" -> throw new AvroRemoteException(record("Locked").set("owner", 7).build());
        case "boom" -> throw new IllegalStateException("boom");
        default -> record("Item").set("name", key).set("qty", 3).build();
      };
    }

    private GenericRecordBuilder record(String name) {
      return new GenericRecordBuilder(getLocal().getType("test.wire." + name));
    }
  }
}
