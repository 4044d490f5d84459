//! Which proxy leads to the API server, by Go's reading of the variables.

use std::net::IpAddr;

use http::Uri;
use hyper_util::client::proxy::matcher::Matcher;

pub fn for_server(
    server: &Uri,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<Option<Uri>, String> {
    let either_case = |name: &str| {
        let names = [name.to_owned(), name.to_lowercase()];
        names.iter().find_map(|name| variable(name).filter(|value| !value.is_empty()))
    };
    let (name, usual_port) = match server.scheme_str() {
        Some("http") => ("HTTP_PROXY", 80),
        _ => ("HTTPS_PROXY", 443),
    };
    let port = server.port_u16().unwrap_or(usual_port);
    let exempt = is_exempt(server, port, &either_case("NO_PROXY").unwrap_or_default());
    either_case(name).filter(|_| !exempt).map(|url| parse(name, &url)).transpose()
}

/// The error names the setting and not its value, which may hold a password.
pub fn parse(setting: &str, url: &str) -> Result<Uri, String> {
    let url = if url.contains("://") { url.parse() } else { format!("http://{url}").parse() };
    let is_known =
        |url: &Uri| matches!(url.scheme_str(), Some("http" | "https" | "socks5" | "socks5h"));
    url.ok().filter(is_known).ok_or(format!("{setting} is not an http, https or socks5 URL"))
}

fn is_exempt(server: &Uri, port: u16, no_proxy: &str) -> bool {
    let host = server.host().unwrap_or_default().trim_matches(['[', ']']);
    if host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()) {
        return true;
    }
    // The matcher has curl's rules, which lack ports, `*.`, and `*` for an address.
    let port = format!(":{port}");
    let entries = no_proxy.split(',').map(str::trim).map(|entry| match entry {
        "*" => host,
        _ if entry.parse::<IpAddr>().is_ok() => entry,
        _ => entry.strip_suffix(&port).unwrap_or(entry).trim_matches(['*', '[', ']']),
    });
    let entries = entries.collect::<Vec<_>>().join(",");
    Matcher::builder().all("http://any").no(entries).build().intercept(server).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(server: &str, variables: &[(&str, &str)]) -> Result<Option<String>, String> {
        let variable = |name: &str| Some(variables.iter().find(|it| it.0 == name)?.1.to_owned());
        Ok(for_server(&server.parse().unwrap(), variable)?.map(|proxy| proxy.to_string()))
    }

    #[test]
    fn no_proxy_and_loopback_are_reached_directly() {
        let cases = [
            ("api.lab.test", "", false),
            ("api.lab.test", "ab.test,other.test", false),
            ("api.lab.test", "lab.test", true),
            ("api.lab.test", ", other.test , .LAB.test,", true),
            ("api.lab.test", "*.lab.test", true),
            ("api.lab.test", "lab.test:443", true),
            ("api.lab.test:6443", "lab.test:443", false),
            ("192.0.2.1", "other.test,*", true),
            ("192.0.2.1", "192.0.2.0/24", true),
            ("192.0.2.1", "192.0.2.2,192.0.2.128/25", false),
            ("192.0.2.1:6443", "192.0.2.1:6443", true),
            ("[2001:db8::1]", "2001:db8::/32", true),
            ("[2001:db8::1:443]", "2001:db8::1:443", true),
            ("[2001:db8::1]:6443", "[2001:db8::1]:6443", true),
            ("localhost:6443", "", true),
            ("127.0.0.2", "", true),
            ("[::1]", "", true),
        ];
        for (host, no_proxy, direct) in cases {
            let variables = [("HTTPS_PROXY", "proxy.test:3128"), ("no_proxy", no_proxy)];
            let proxy = chosen(&format!("https://{host}"), &variables).unwrap();
            assert_eq!(proxy.is_none(), direct, "{host} with {no_proxy}");
        }
    }

    #[test]
    fn the_servers_scheme_picks_the_variable() {
        let variables = [("HTTPS_PROXY", ""), ("https_proxy", "a:1"), ("HTTP_PROXY", "socks5://b")];
        assert_eq!(chosen("https://api.test", &variables), Ok(Some("http://a:1/".into())));
        assert_eq!(chosen("http://api.test", &variables), Ok(Some("socks5://b/".into())));
        assert_eq!(chosen("https://api.test", &variables[2..]), Ok(None));
    }

    #[test]
    fn an_unusable_proxy_is_refused_without_its_password() {
        let error = chosen("https://api.test", &[("HTTPS_PROXY", "ftp://zoe:hunter2@proxy.test")]);
        assert!(error.is_err_and(|it| it.contains("HTTPS_PROXY") && !it.contains("hunter2")));
    }
}
