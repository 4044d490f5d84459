//! A proxy between the operator and the API server.

use std::sync::{Arc, Mutex};

use kube::config::Kubeconfig;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};

use crate::support::*;

/// Only the proxy knows this name.
const NAME: &str = "api.cluster.test";

/// Speaks HTTP and SOCKS 5, and leads to the tests' API server whatever it is asked for.
struct Proxy {
    address: String,
    asked: Arc<Mutex<String>>,
}

impl Proxy {
    async fn start() -> Self {
        let admin = Kubeconfig::read_from(component("PYRITE_TEST_KUBECONFIG")).unwrap();
        let url = admin.clusters[0].cluster.clone().unwrap().server.unwrap();
        let tcp = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let proxy = Self { address: tcp.local_addr().unwrap().to_string(), asked: Arc::default() };
        let (server, asked) = (url.replace("https://", ""), Arc::clone(&proxy.asked));
        tokio::spawn(async move {
            while let Ok((client, _)) = tcp.accept().await {
                tokio::spawn(relay(client, server.clone(), Arc::clone(&asked)));
            }
        });
        proxy
    }

    fn asked(&self) -> String {
        self.asked.lock().unwrap().clone()
    }
}

async fn relay(client: TcpStream, server: String, log: Arc<Mutex<String>>) -> std::io::Result<()> {
    client.set_nodelay(true)?;
    let (mut client, mut asked) = (BufReader::new(client), String::new());
    if client.fill_buf().await?.first() == Some(&5) {
        client.read_exact(&mut [0; 3]).await?;
        client.write_all(&[5, 0]).await?;
        // The request ends with the length of a name, the name and a port.
        let mut head = [0; 5];
        client.read_exact(&mut head).await?;
        (&mut client).take(head[4].into()).read_to_string(&mut asked).await?;
        asked = format!("SOCKS {asked}:{}\n", client.read_u16().await?);
        client.write_all(&[5, 0, 0, 1, 127, 0, 0, 1, 0, 0]).await?;
    } else {
        while client.read_line(&mut asked).await? > "\r\n".len() {}
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
    }
    log.lock().unwrap().push_str(&asked);
    let mut server = TcpStream::connect(server).await?;
    server.set_nodelay(true)?;
    copy_bidirectional(&mut client, &mut server).await.map(drop)
}

fn behind_the_proxy() -> Value {
    json!({"server": format!("https://{NAME}:6443"), "tls-server-name": "127.0.0.1"})
}

async fn assert_works(cluster: Value, variables: &[(&str, &str)]) {
    let (namespace, simulator) = Lab::parts().await;
    let kubeconfig = kubeconfig_with(cluster, json!({}));
    let mut command = Operator::command(&namespace.name, &simulator.url);
    command.env("KUBECONFIG", kubeconfig.path()).envs(variables.iter().copied());
    let lab = Lab { operator: Operator::spawn(command), simulator, namespace };
    lab.operator.wait_for_log("watching hosts").await;
    lab.host("worker", json!({})).await.wait_for_state("available").await;
}

#[tokio::test]
async fn https_proxy_is_used_with_its_login_whatever_commas_no_proxy_has() {
    let proxy = Proxy::start().await;
    let url = format!("http://zoe:s%40me@{}", proxy.address);
    assert_works(behind_the_proxy(), &[("HTTPS_PROXY", &url), ("NO_PROXY", ",other.test,")]).await;
    assert!(proxy.asked().contains(&format!("CONNECT {NAME}:6443")), "{}", proxy.asked());
    assert!(proxy.asked().contains("Basic em9lOnNAbWU="), "{}", proxy.asked());
}

#[tokio::test]
async fn the_kubeconfigs_proxy_overrides_the_variables() {
    let (proxy, other) = (Proxy::start().await, Proxy::start().await);
    let mut cluster = behind_the_proxy();
    cluster["proxy-url"] = format!("socks5://{}", proxy.address).into();
    assert_works(cluster, &[("HTTPS_PROXY", &other.address), ("NO_PROXY", NAME)]).await;
    assert!(proxy.asked().contains(&format!("SOCKS {NAME}:6443")), "{}", proxy.asked());
    assert_eq!(other.asked(), "");
}

#[tokio::test]
async fn an_api_server_on_loopback_is_reached_directly() {
    let proxy = Proxy::start().await;
    assert_works(json!({}), &[("HTTPS_PROXY", &proxy.address)]).await;
    assert_eq!(proxy.asked(), "");
}
