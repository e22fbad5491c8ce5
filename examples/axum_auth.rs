//! Mounts a service in axum beside an ordinary route, behind a check of bearer tokens, and calls it with and without one.
//!
//!     cargo run --example axum_auth

use avro_ipc::{BoxError, Context, Endpoint, Fault, Server};
use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::AUTHORIZATION;
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::get;

avro_core::include_generated!("hello");
use com::acme::{Curse, Greeting, HelloWorld, HelloWorldClient, HelloWorldServer};

#[derive(Clone)]
struct User(&'static str);

/// HTTP middleware sees handshakes too, so a stranger does not even learn the protocol.
async fn authenticate(mut request: Request, next: Next) -> Result<Response, StatusCode> {
    let user = match request.headers().get(AUTHORIZATION).map(|token| token.as_bytes()) {
        // A real service would verify a signed token here.
        Some(b"Bearer example-token") => User("the example user"),
        _ => return Err(StatusCode::UNAUTHORIZED),
    };
    request.extensions_mut().insert(user);
    Ok(next.run(request).await)
}

struct Greeter;

impl HelloWorld for Greeter {
    async fn hello(&self, cx: &Context, greeting: Greeting) -> Result<Greeting, Fault<Curse>> {
        let User(name) = cx.extensions().get().ok_or("the middleware is missing")?;
        Ok(Greeting { message: format!("{}, says {name}", greeting.message) })
    }
}

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let app = Router::new()
        .route_service("/rpc/hello", Server::new(HelloWorldServer::new(Greeter)).into_http())
        .route_layer(middleware::from_fn(authenticate))
        .route("/health", get(|| async { "ok" }));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let endpoint = Endpoint::new(&format!("http://{}/rpc/hello", listener.local_addr()?))?;
    tokio::spawn(axum::serve(listener, app).into_future());

    let refusal = HelloWorldClient::connect(&endpoint).await.err().ok_or("a stranger got in")?;
    println!("without a token: {}", refusal.cause());

    let client = HelloWorldClient::connect(endpoint.header(AUTHORIZATION, "Bearer example-token".parse()?)).await?;
    println!("with a token: {}", client.hello(&Greeting { message: "bonjour".into() }).await?.message);
    Ok(())
}
