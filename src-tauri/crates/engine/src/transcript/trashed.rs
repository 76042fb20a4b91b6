//! Reading a conversation wherever it is: in the list, or in the trash.

use std::sync::Arc;

use api::{Code, Source};
use parking_lot::Mutex;

use crate::catalog::{Catalog, Conversation};
use crate::plain_name::PlainName;
use crate::problem::Result;
use crate::store::trash::Trashed;

/// Keeps what has been read of the latest one in the trash, whose pages are asked for one by one.
#[derive(Default)]
pub struct Sources(Mutex<Option<Arc<Conversation>>>);

impl Sources {
    pub fn reading<T>(
        &self,
        catalog: &Catalog,
        source: &Source,
        read: impl FnOnce(&Conversation) -> Result<T>,
    ) -> Result<T> {
        let Some(item) = &source.trash_item else { return catalog.reading(&source.id, read) };
        let _no_renames = catalog.locks.read_files();
        let name = PlainName::try_from(item.to_string()).map_err(|_| Code::NoSuchSession)?;
        let item = Trashed::at(&catalog.store(), &name);
        let member = item.required()?.members.iter().find(|member| member.session.id == source.id);
        let found = item.conversation(member.ok_or(Code::NoSuchSession)?)?.ok_or(Code::LogMissing)?;
        let mut latest = self.0.lock();
        let conversation = latest.take().filter(|it| it.dir == found.dir).unwrap_or_else(|| Arc::new(found));
        *latest = Some(conversation.clone());
        drop(latest);
        read(&conversation)
    }
}
