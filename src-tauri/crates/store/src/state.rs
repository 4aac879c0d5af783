//! The state: one sealed JSON object, whose fields belong to different layers. Each layer holds a
//! [`Section`] of it.

use crate::Store;
use parking_lot::RwLock;
use rusqlite::Connection;
use serde::de::DeserializeOwned;
use serde::ser::{Error, SerializeMap};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use vestibule_protocol::{Code, Result};
use vestibule_support::blocking;
use zeroize::Zeroizing;

/// The JSON of each field, by its name.
#[derive(Clone, Default)]
pub struct Fields(BTreeMap<String, Zeroizing<String>>);

impl Fields {
    /// A missing field reads as `null`.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        serde_json::from_str(self.0.get(name).map_or("null", |json| json))
            .map_err(|_| Code::StoreDamaged.into())
    }

    pub fn set(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        self.0.insert(
            name.to_owned(),
            serde_json::to_string(value)
                .map_err(|_| Code::Internal)?
                .into(),
        );
        Ok(())
    }
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        for (name, json) in &self.0 {
            object.serialize_entry(
                name,
                serde_json::from_str::<&RawValue>(json).map_err(S::Error::custom)?,
            )?;
        }
        object.end()
    }
}

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields = BTreeMap::<String, &RawValue>::deserialize(deserializer)?;
        Ok(Self(
            fields
                .into_iter()
                .map(|(name, json)| (name, json.get().to_owned().into()))
                .collect(),
        ))
    }
}

/// One layer's fields of the state.
pub trait Part: Clone {
    fn read(fields: &Fields) -> Result<Self>;
    fn write(&self, fields: &mut Fields) -> Result<()>;
}

pub struct Section<T> {
    store: Arc<Store>,
    value: RwLock<Arc<T>>,
    /// The value has a change that the disk lacks.
    is_held: AtomicBool,
}

impl<T: Part> Section<T> {
    pub fn open(store: &Arc<Store>) -> Result<Self> {
        let value = RwLock::new(Arc::new(T::read(&store.state.lock())?));
        Ok(Self {
            store: store.clone(),
            value,
            is_held: false.into(),
        })
    }

    /// As last committed.
    pub fn get(&self) -> Arc<T> {
        self.value.read().clone()
    }

    /// The one way to change it: the change is on disk before anyone sees it, and an error changes
    /// nothing.
    pub fn commit<R>(&self, change: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        self.commit_with(change, |_| Ok(()))
    }

    /// Like [`Self::commit`], with `rows` changed in the same transaction.
    pub fn commit_with<R>(
        &self,
        change: impl FnOnce(&mut T) -> Result<R>,
        rows: impl FnOnce(&Connection) -> rusqlite::Result<()>,
    ) -> Result<R> {
        self.store.synced(|database| {
            let (mut value, mut state) = (T::clone(&self.get()), self.store.state.lock().clone());
            let result = change(&mut value)?;
            value.write(&mut state)?;
            let transaction = database.unchecked_transaction()?;
            self.store.save_state(&transaction, &state)?;
            rows(&transaction)?;
            transaction.commit()?;
            *self.store.state.lock() = state;
            *self.value.write() = Arc::new(value);
            self.is_held.store(false, Ordering::Relaxed);
            Ok(result)
        })
    }

    /// Changes it in memory alone, for what must hold although the disk is full. The next commit
    /// stores it.
    pub fn hold(&self, change: impl FnOnce(&mut T)) {
        let _no_commit = blocking(|| self.store.open.lock());
        let mut value = T::clone(&self.get());
        change(&mut value);
        *self.value.write() = Arc::new(value);
        self.is_held.store(true, Ordering::Relaxed);
    }

    /// Says whether the disk now has all that was held.
    pub fn save_held(&self) -> bool {
        !self.is_held.load(Ordering::Relaxed) || self.commit(|_| Ok(())).is_ok()
    }
}
