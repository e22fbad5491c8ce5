import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.flume.Channel;
import org.apache.flume.Context;
import org.apache.flume.Event;
import org.apache.flume.api.RpcClientFactory;
import org.apache.flume.channel.ChannelProcessor;
import org.apache.flume.channel.MemoryChannel;
import org.apache.flume.channel.ReplicatingChannelSelector;
import org.apache.flume.conf.Configurables;
import org.apache.flume.event.EventBuilder;
import org.apache.flume.source.AvroSource;

/** Flume's SDK as a client, and its AvroSource over a memory channel as a server. */
public final class FlumePeer {
  private static final String STORE_PASSWORD = "interop";
  private static final Map<Integer, Channel> CHANNELS = new HashMap<>();

  private FlumePeer() {}

  public static void main(String[] arguments) throws IOException {
    Commands.obey(
        Map.of("serve", FlumePeer::serve, "take", FlumePeer::take, "send", FlumePeer::send));
  }

  /** AvroSource cannot say which port it took, so the driver names one. */
  private static int serve(JsonNode arguments) {
    int port = arguments.get("port").asInt();
    var channel = new MemoryChannel();
    channel.setName("channel-" + port);
    var capacity = Map.of("capacity", "10000", "transactionCapacity", "10000", "keep-alive", "0");
    Configurables.configure(channel, new Context(capacity));
    channel.start();
    var selector = new ReplicatingChannelSelector();
    selector.setChannels(List.of(channel));

    var settings = new Context(Map.of("bind", Commands.HOST, "port", String.valueOf(port)));
    if (arguments.has("deflate")) {
      settings.put("compression-type", "deflate");
    }
    if (arguments.has("tls")) {
      settings.put("ssl", "true");
      settings.put("keystore", arguments.get("tls").get("keystore").asText());
      settings.put("keystore-type", "PKCS12");
      settings.put("keystore-password", STORE_PASSWORD);
    }
    var source = new AvroSource();
    source.setName("source-" + port);
    source.setChannelProcessor(new ChannelProcessor(selector));
    Configurables.configure(source, settings);
    source.start();
    CHANNELS.put(port, channel);
    return port;
  }

  private static List<Object> take(JsonNode arguments) {
    var channel = CHANNELS.get(arguments.get("port").asInt());
    var events = new ArrayList<Object>();
    var transaction = channel.getTransaction();
    transaction.begin();
    for (var event = channel.take(); event != null; event = channel.take()) {
      var body = new String(event.getBody(), ISO_8859_1);
      events.add(Map.of("headers", event.getHeaders(), "body", body));
    }
    transaction.commit();
    transaction.close();
    return events;
  }

  /** Sends the first event with append and the rest with appendBatch. */
  private static Object send(JsonNode arguments) throws Exception {
    var settings = new Properties();
    settings.put("hosts", "agent");
    settings.put("hosts.agent", Commands.HOST + ":" + arguments.get("port").asInt());
    if (arguments.has("deflate")) {
      settings.put("compression-type", "deflate");
    }
    if (arguments.has("tls")) {
      var authority = Path.of(arguments.get("tls").get("authority").asText());
      settings.put("ssl", "true");
      settings.put("truststore", truststore(authority).toString());
      settings.put("truststore-password", STORE_PASSWORD);
    }
    var events = new ArrayList<Event>();
    for (var event : arguments.get("events")) {
      var headers = new HashMap<String, String>();
      var given = event.get("headers");
      given.fieldNames().forEachRemaining(name -> headers.put(name, given.get(name).asText()));
      events.add(EventBuilder.withBody(event.get("body").asText().getBytes(ISO_8859_1), headers));
    }
    var client = RpcClientFactory.getInstance(settings);
    client.append(events.get(0));
    client.appendBatch(events.subList(1, events.size()));
    return null;
  }

  private static Path truststore(Path authority) throws Exception {
    var path = authority.resolveSibling("truststore.jks");
    var store = KeyStore.getInstance("JKS");
    store.load(null, null);
    try (var input = Files.newInputStream(authority);
        var output = Files.newOutputStream(path)) {
      var certificate = CertificateFactory.getInstance("X.509").generateCertificate(input);
      store.setCertificateEntry("authority", certificate);
      store.store(output, STORE_PASSWORD.toCharArray());
    }
    return path;
  }
}
