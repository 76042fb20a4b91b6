use api::{Call, Problem};
use sycamore::futures::spawn_local_scoped;
use sycamore::prelude::*;

use super::App;
use crate::ipc;

impl App {
    /// The reply to `call`, asked for again whenever something that `track` reads changes. None until the first.
    pub fn follow<C>(self, call: C, track: impl Fn() + 'static) -> ReadSignal<Option<Result<C::Reply, Problem>>>
    where
        C: Call + Clone + 'static,
        C::Reply: PartialEq,
    {
        let reply = create_signal(None);
        let (stale, asking) = (create_signal(false), create_signal(false));
        let scope = use_current_scope();
        create_effect(move || {
            track();
            stale.set_silent(true);
            // One at a time, so that an old reply cannot overtake a new one.
            if asking.replace_silent(true) {
                return;
            }
            let call = call.clone();
            scope.run_in(|| {
                spawn_local_scoped(async move {
                    while stale.replace_silent(false) {
                        let answer = Some(ipc::call(call.clone()).await);
                        if reply.with_untracked(|reply| *reply != answer) {
                            reply.set(answer);
                        }
                    }
                    asking.set_silent(false);
                });
            });
        });
        *reply
    }
}
