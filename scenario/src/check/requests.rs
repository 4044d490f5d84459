//! Counting the requests that Ironic has answered. A count is asked for after every event, so it
//! reads only what is new to it, and only what is about its own node.

use std::cell::RefCell;
use std::collections::BTreeMap;

use pyrite_api_spec::admin::Request;
use pyrite_operator::seam::Key;
use wildmatch::WildMatch;

use crate::file::Pattern;

#[derive(Default)]
pub struct Answered {
    all: Vec<Request>,
    /// The places in `all` of those about each host's node.
    of_host: BTreeMap<Key, Vec<usize>>,
    tallies: RefCell<BTreeMap<(Option<Key>, Pattern), Tally>>,
}

#[derive(Default)]
struct Tally {
    read: usize,
    matching: u64,
}

fn count<'a>(pattern: &Pattern, requests: impl Iterator<Item = &'a Request>) -> u64 {
    let glob = pattern.path.as_deref().map(WildMatch::new);
    let matching = requests.filter(|request| {
        let paths = [&request.path, request.path.trim_end_matches('/')];
        pattern.method.as_ref().is_none_or(|it| it.eq_ignore_ascii_case(&request.method))
            && (pattern.target.is_none() || pattern.target == request.target)
            && glob.as_ref().is_none_or(|glob| paths.iter().any(|path| glob.matches(path)))
    });
    matching.count() as u64
}

impl Answered {
    pub fn add(&mut self, host: Option<Key>, request: Request) {
        if let Some(host) = host {
            self.of_host.entry(host).or_default().push(self.all.len());
        }
        self.all.push(Request { query: None, body: None, ..request });
    }

    pub fn count(&self, host: Option<Key>, pattern: &Pattern) -> u64 {
        let places =
            host.as_ref().map(|host| self.of_host.get(host).map_or(&[][..], Vec::as_slice));
        let mut tallies = self.tallies.borrow_mut();
        let Tally { read, matching } = tallies.entry((host, pattern.clone())).or_default();
        let from = std::mem::replace(read, places.map_or(self.all.len(), <[_]>::len));
        *matching += match places {
            Some(places) => count(pattern, places[from..].iter().map(|place| &self.all[*place])),
            None => count(pattern, self.all[from..].iter()),
        };
        *matching
    }
}
