//! Small libraries for the unit tests of this crate and of the window, which includes this file.

use api::{Activity, Code, DAY, Library, LibraryTree, Session, SessionId, Workspace};

pub const NOW: i64 = 1000 * DAY;

/// `("alpha", "a *b c>a ~d")` is a workspace where b is pinned, c is a subagent of a and d is archived.
/// The workspace named "" is Ungrouped.
pub fn library_of(groups: &[(&str, &str)]) -> LibraryTree {
    let mut library = Library { revision: 1, has_pins: true, ..Library::default() };
    for (name, words) in groups {
        let mut workspace = Workspace { id: (*name).into(), title: (*name).into(), ..Workspace::default() };
        for word in words.split_whitespace() {
            let mut ids = word.trim_start_matches(['*', '~']).split('>').map(SessionId::from);
            let (id, parent) = (ids.next().unwrap(), ids.next());
            let session = Session {
                title: Some(format!("Title {id}")),
                workspace_id: (!name.is_empty() && parent.is_none()).then(|| workspace.id.clone()),
                pinned: word.starts_with('*'),
                archived: word.starts_with('~'),
                subagent: parent.is_some(),
                updated_at: Some(library.sessions.len() as i64),
                id,
                parent,
                ..Session::default()
            };
            workspace.session_ids.extend(session.workspace_id.as_ref().map(|_| session.id.clone()));
            library.pinned_ids.extend(session.pinned.then(|| session.id.clone()));
            library.sessions.push(session);
        }
        library.workspaces.extend((!name.is_empty()).then_some(workspace));
    }
    library.into()
}

/// With sizes, ages at [`NOW`] and states that tell the filters and the orders apart.
pub fn varied_library() -> LibraryTree {
    let mut library = library_of(&[("alpha", "a s>a t>s ~b"), ("beta", "*c"), ("empty", ""), ("", "~x")]);
    let with = |id: &str, size, days: i64| Session {
        size,
        updated_at: Some(NOW - days * DAY),
        ..(*library.session(&id.into()).unwrap()).clone()
    };
    let sessions = vec![
        Session { title: Some("Fix 登录跳转".into()), ..with("a", 10, 90) },
        with("s", 20, 91),
        Session { activity: Activity::Running, ..with("t", 40, 92) },
        Session { blank: true, title: Some("anchor".into()), ..with("b", 50, 89) },
        with("c", 200, 1),
        Session { problem: Some(Code::LogMissing.into()), updated_at: None, title: None, ..with("x", 0, 0) },
    ];
    let workspaces = library.workspaces().to_vec();
    library.apply(Library { sessions, workspaces, ..Library::default() });
    library
}
