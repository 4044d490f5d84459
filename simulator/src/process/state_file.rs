//! `--state-file`: every world of a simulator in one file, which is replaced whole or not at all.

use std::collections::BTreeMap;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use pyrite_api_spec::Gather;
use pyrite_api_spec::admin::Config;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use crate::Error;
use crate::shell::{Hosted, Site, Stored};
use crate::world::snapshot::{self, FORMAT, SavedWorld};

/// Unless a client waits: the least time between writes, and how many times its length one rests.
const REST: (Duration, u32) = (Duration::from_millis(200), 4);
const REST_AFTER_FAILURE: Duration = Duration::from_secs(2);

/// A snapshot with two more keys. Without them, as `/admin/snapshot` gives it, it loads too.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    format: u64,
    /// Of the text of `world`, followed by that of `sandboxes`.
    sha256: Option<String>,
    world: Box<RawValue>,
    sandboxes: Option<Box<RawValue>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedSandbox {
    /// What a reset goes back to.
    lab: Config,
    world: SavedWorld,
}

impl Document {
    fn digest(&self) -> String {
        let sandboxes = self.sandboxes.as_deref().map_or("", RawValue::get);
        let digest = Sha256::new().chain_update(self.world.get()).chain_update(sandboxes);
        digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

pub struct StateFile {
    site: Arc<Site>,
    path: PathBuf,
    /// Locked against other processes for as long as it is open, and held during each write.
    lock: Mutex<File>,
}

/// For a file that only its owner may read: it holds BMC passwords.
fn private() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}

impl StateFile {
    pub fn open(path: &Path, site: Arc<Site>) -> Result<Self, Error> {
        let unusable = |error: io::Error| Error::Invalid(error.to_string());
        // A link stays, and what it points to is replaced.
        let path =
            fs::canonicalize(path).or_else(|_| std::path::absolute(path)).map_err(unusable)?;
        if path.exists() && !path.is_file() {
            return Err(Error::Invalid("is not a regular file".to_owned()));
        }
        let lock = private().create(true).truncate(false).open(path.with_added_extension("lock"));
        let unwritable = |error| Error::Invalid(format!("cannot write in its folder: {error}"));
        let lock = lock.map_err(unwritable)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => {
                Error::Conflict("another simulator uses it; stop that, or choose another".into())
            }
            TryLockError::Error(error) => unusable(error),
        })?;
        let file = Self { site, path, lock: Mutex::new(lock) };
        match fs::read(&file.path) {
            Ok(json) => file.load(&json).map_err(|error| {
                Error::Invalid(format!(
                    "{error}; the file is untouched: move it away to start anew"
                ))
            })?,
            Err(error) if error.kind() == ErrorKind::NotFound => file.write().map_err(unusable)?,
            Err(error) => return Err(unusable(error)),
        }
        let changes = *file.site.owner.changes.borrow();
        file.site.owner.stored.send_replace(Some(Stored { changes, failure: None }));
        Ok(file)
    }

    fn load(&self, json: &[u8]) -> Result<(), Error> {
        let document: Document = snapshot::from_document(json)?;
        if document.sha256.as_ref().is_some_and(|stated| *stated != document.digest()) {
            let problem =
                "the snapshot is damaged: its sha256 is wrong (drop that key after an edit)";
            return Err(Error::Invalid(problem.to_owned()));
        }
        let resume = |world: &Hosted, saved| world.restore(saved).map(|()| world.catch_up());
        resume(&self.site.main, snapshot::from_json(document.world.get().as_bytes())?)?;
        let sandboxes = document.sandboxes.as_deref().map_or("{}", RawValue::get);
        let sandboxes: BTreeMap<String, SavedSandbox> = snapshot::from_json(sandboxes.as_bytes())?;
        for (name, SavedSandbox { lab, world }) in sandboxes {
            let resumed = self.site.open(&name, lab).and_then(|(it, _)| resume(&it, world));
            resumed.map_err(|error| Error::field(&format!("sandbox {name:?}"), error))?;
        }
        let path = self.path.display();
        tracing::info!("going on from {path}; the lab's flags and file apply from the next reset");
        Ok(())
    }

    fn contents(&self) -> Result<String, Error> {
        let sandbox = |(name, world): (String, Hosted)| {
            (name, SavedSandbox { lab: world.config().clone(), world: world.saved() })
        };
        let sandboxes: BTreeMap<_, _> = self.site.sandboxes().into_iter().map(sandbox).gather();
        let raw = |json| RawValue::from_string(json).map_err(|it| Error::Invalid(it.to_string()));
        let mut document = Document {
            format: FORMAT,
            sha256: None,
            world: raw(snapshot::to_json(&self.site.main.saved())?)?,
            sandboxes: Some(raw(snapshot::to_json(&sandboxes)?)?),
        };
        document.sha256 = Some(document.digest());
        Ok(snapshot::to_json(&document)? + "\n")
    }

    fn write(&self) -> io::Result<()> {
        // Taken first, so that an older state never lands after a newer one.
        let _writing = self.lock.lock();
        let changes = *self.site.owner.changes.borrow();
        let contents = self.contents().map_err(io::Error::other);
        let written = contents.and_then(|contents| replace(&self.path, contents.as_bytes()));
        self.site.metrics.count_state_write(written.is_ok());
        let failure = written.as_ref().err().map(ToString::to_string);
        self.site.owner.stored.send_replace(Some(Stored { changes, failure }));
        written
    }

    pub async fn save(self: &Arc<Self>) -> io::Result<()> {
        let file = self.clone();
        let written = tokio::task::spawn_blocking(move || file.write()).await?;
        written
            .map_err(|why| io::Error::other(format!("cannot write {}: {why}", self.path.display())))
    }

    /// Writes soon after each change, and never without one.
    pub async fn follow(self: &Arc<Self>) -> ! {
        let (owner, mut was_failing) = (&self.site.owner, false);
        let mut changes = owner.changes.subscribe();
        loop {
            // The site, which sends them, lives as long as this.
            let stored = owner.stored.borrow().as_ref().map_or(0, |it| it.changes);
            let _ = changes.wait_for(|count| was_failing || *count > stored).await;
            let began = Instant::now();
            let saved = self.save().await;
            let mut rest = REST.0.max(began.elapsed() * REST.1);
            match (&saved, was_failing) {
                (Err(error), false) => tracing::error!("{error}; trying again until it works"),
                (Ok(()), true) => tracing::info!("{} is written again", self.path.display()),
                _ => {}
            }
            was_failing = saved.is_err();
            if was_failing {
                rest = rest.max(REST_AFTER_FAILURE);
            }
            let _ = tokio::time::timeout(rest, owner.awaited.notified()).await;
        }
    }
}

/// The new file is on the disk before it takes the name, and the name before this returns.
fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    // One fixed name, so that kills leave no growing litter.
    let draft = path.with_added_extension("tmp");
    let _ = fs::remove_file(&draft);
    let mut file = private().create_new(true).open(&draft)?;
    let renamed = file.write_all(contents).and_then(|()| file.sync_all());
    let renamed = renamed.and_then(|()| fs::rename(&draft, path));
    renamed.inspect_err(|_| drop(fs::remove_file(&draft)))?;
    match path.parent().filter(|_| cfg!(unix)) {
        Some(folder) => File::open(folder)?.sync_all(),
        None => Ok(()),
    }
}

impl Drop for StateFile {
    /// Nobody is left to store a change, so no answer must wait for that.
    fn drop(&mut self) {
        self.site.owner.stored.send_replace(None);
    }
}
