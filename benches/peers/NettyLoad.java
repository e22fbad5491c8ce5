import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Scanner;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.apache.avro.Protocol;
import org.apache.avro.generic.GenericData;
import org.apache.avro.ipc.Callback;
import org.apache.avro.ipc.generic.GenericRequestor;
import org.apache.avro.ipc.netty.NettyTransceiver;

/**
 * {@code NettyLoad PROTOCOL PORT 1 IN_FLIGHT small} does for Java what rpc-harness does for Rust.
 * Each reply's callback sends the next call, so no thread waits.
 */
final class NettyLoad implements Callback<Object> {
  private final CompletableFuture<Void> done = new CompletableFuture<>();
  private final LongStream.Builder latencies = LongStream.builder();
  private final GenericRequestor client;
  private final long start;
  private final long end;
  private GenericData.Record value;
  private long seed;
  private long sent;
  private long calls;

  private NettyLoad(GenericRequestor client, long seed, long start, long end) {
    this.client = client;
    this.seed = seed;
    this.start = start;
    this.end = end;
  }

  public static void main(String[] arguments) throws IOException {
    var port = Integer.parseInt(arguments[1]);
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    var protocol = Protocol.parse(new File(arguments[0]));
    var client = new GenericRequestor(protocol, new NettyTransceiver(address));
    for (var input = new Scanner(System.in); input.hasNextLong(); ) {
      var start = System.nanoTime() + input.nextLong() * 1_000_000;
      measure(client, Integer.parseInt(arguments[3]), start, input.nextLong() * 1_000_000);
    }
    client.getTransceiver().close();
  }

  private static void measure(GenericRequestor client, int inFlight, long start, long length) {
    var callers = new ArrayList<NettyLoad>();
    for (var seed = 1; seed <= inFlight; seed++) {
      callers.add(new NettyLoad(client, seed, start, start + length));
    }
    callers.forEach(caller -> caller.call(System.nanoTime()));
    callers.forEach(caller -> caller.done.join());
    var all = callers.stream().flatMapToLong(caller -> caller.latencies.build()).sorted().toArray();
    var p50 = all[all.length / 2] / 1e3;
    var p99 = all[all.length * 99 / 100] / 1e3;
    var calls = callers.stream().mapToLong(caller -> caller.calls).sum();
    System.out.println(all.length * 1e9 / length + " " + p50 + " " + p99 + " " + calls);
  }

  private void call(long now) {
    seed = seed * 6_364_136_223_846_793_005L + 1;
    var id = seed >>> 24;
    var parameters = client.getLocal().getMessages().get("small").getRequest();
    value = new GenericData.Record(parameters.getFields().get(0).schema());
    value.put(0, id);
    value.put(1, "abcdefghijklmnop".substring(0, 9 + (int) (seed >>> 61)));
    value.put(2, (double) id);
    value.put(3, id % 2 == 0);
    var request = new GenericData.Record(parameters);
    request.put(0, value);
    sent = now;
    try {
      client.request("small", request, this);
    } catch (Exception error) {
      handleError(error);
    }
  }

  @Override
  public void handleResult(Object result) {
    var now = System.nanoTime();
    var reply = (GenericData.Record) result;
    calls++;
    if (!reply.get(0).equals(value.get(0)) || !reply.get(1).toString().equals(value.get(1))) {
      handleError(new AssertionError("sent " + value + ", received " + reply));
    } else if (now >= end) {
      done.complete(null);
    } else {
      if (now >= start) {
        latencies.add(now - sent);
      }
      call(now);
    }
  }

  @Override
  public void handleError(Throwable error) {
    error.printStackTrace();
    System.exit(1);
  }
}
