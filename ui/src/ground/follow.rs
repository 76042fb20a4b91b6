use api::{Call, Problem};
use sycamore::prelude::*;

use super::{ipc, serial};

/// The reply to `call`, asked for again whenever something that `track` reads changes. None until the first.
pub fn follow<C>(call: C, track: impl Fn() + 'static) -> ReadSignal<Option<Result<C::Reply, Problem>>>
where
    C: Call + Clone + 'static,
    C::Reply: PartialEq,
{
    let reply = create_signal(None);
    let ask = serial(move || {
        let call = call.clone();
        async move {
            let answer = Some(ipc::call(call).await);
            if reply.with_untracked(|reply| *reply != answer) {
                reply.set(answer);
            }
        }
    });
    create_effect(move || {
        track();
        ask();
    });
    *reply
}
