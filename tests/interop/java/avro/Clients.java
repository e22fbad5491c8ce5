import com.fasterxml.jackson.databind.JsonNode;
import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.LinkedBlockingQueue;
import javax.net.ssl.HttpsURLConnection;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.sasl.Sasl;
import javax.security.sasl.SaslClient;
import org.apache.avro.AvroRemoteException;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Protocol;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.ipc.Callback;
import org.apache.avro.ipc.HttpTransceiver;
import org.apache.avro.ipc.SaslSocketTransceiver;
import org.apache.avro.ipc.Transceiver;
import org.apache.avro.ipc.generic.GenericRequestor;
import org.apache.avro.ipc.netty.NettyTransceiver;

/** The commands that make clients and call through them. */
final class Clients {
  private final List<GenericRequestor> clients = new ArrayList<>();

  int connect(JsonNode arguments) throws IOException {
    var protocol = Protocol.parse(new File(arguments.get("protocol").asText()));
    clients.add(new GenericRequestor(protocol, transceiver(arguments)));
    return clients.size() - 1;
  }

  Map<String, Object> call(JsonNode arguments) throws Exception {
    var client = client(arguments);
    var message = client.getLocal().getMessages().get(arguments.get("message").asText());
    var parameters = Json.decode(message.getRequest(), arguments.get("parameters"));
    try {
      var result = client.request(message.getName(), parameters);
      return Map.of("result", Json.encode(message.getResponse(), result));
    } catch (AvroRemoteException declared) {
      var error = (GenericRecord) declared.getValue();
      return Map.of("declared", Json.encode(error.getSchema(), error));
    } catch (AvroRuntimeException error) {
      // Subclasses are the client's own complaints.
      var kind = error.getClass() == AvroRuntimeException.class ? "system" : "failed";
      return Map.of(kind, error.getMessage());
    }
  }

  List<Object> naps(JsonNode arguments) throws Exception {
    var client = client(arguments);
    var request = client.getLocal().getMessages().get("nap").getRequest();
    var finished = new LinkedBlockingQueue<Object>();
    var callback =
        new Callback<Object>() {
          @Override
          public void handleResult(Object result) {
            finished.add(result);
          }

          @Override
          public void handleError(Throwable error) {
            finished.add(error.toString());
          }
        };
    var naps = arguments.get("ms");
    for (var ms : naps) {
      var parameters = new GenericRecordBuilder(request).set("ms", ms.asInt()).build();
      client.request("nap", parameters, callback);
    }
    var results = new ArrayList<Object>();
    while (results.size() < naps.size()) {
      results.add(finished.take());
    }
    return results;
  }

  /** Java pings only to learn the protocol of a server that it has not called. */
  Object ping(JsonNode arguments) throws IOException {
    client(arguments).getRemote();
    return null;
  }

  private GenericRequestor client(JsonNode arguments) {
    return clients.get(arguments.get("client").asInt());
  }

  @SuppressWarnings("deprecation") // SocketTransceiver is the only one with the bare framing.
  private static Transceiver transceiver(JsonNode arguments) throws IOException {
    var address = new InetSocketAddress(Commands.HOST, arguments.get("port").asInt());
    var tls = Layers.clientTls(arguments);
    var scheme = arguments.get("scheme").asText();
    return switch (scheme) {
      case "http", "https" -> {
        if (tls != null) {
          HttpsURLConnection.setDefaultSSLSocketFactory(tls.context().getSocketFactory());
        }
        var url = scheme + "://" + Commands.HOST + ":" + address.getPort() + "/";
        yield new HttpTransceiver(URI.create(url).toURL());
      }
      case "tcp", "tls" -> new NettyTransceiver(address, Layers.pipeline(arguments, tls));
      case "avro" ->
          arguments.has("login")
              ? new SaslSocketTransceiver(address, plain(arguments.get("login")))
              : new SaslSocketTransceiver(address);
      case "socket" -> new org.apache.avro.ipc.SocketTransceiver(address);
      default -> throw new IllegalArgumentException("no client for " + scheme);
    };
  }

  private static SaslClient plain(JsonNode login) throws IOException {
    return Sasl.createSaslClient(
        new String[] {"PLAIN"},
        null,
        "avro",
        Commands.HOST,
        Map.of(),
        callbacks -> {
          for (var callback : callbacks) {
            if (callback instanceof NameCallback name) {
              name.setName(login.get("user").asText());
            } else if (callback instanceof PasswordCallback password) {
              password.setPassword(login.get("password").asText().toCharArray());
            }
          }
        });
  }
}
