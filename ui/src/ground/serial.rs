use std::rc::Rc;

use sycamore::futures::spawn_local_scoped;
use sycamore::prelude::*;

/// Runs its work one at a time, so that an old answer cannot overtake a new one. Wishes that come meanwhile become
/// one more run, and so never queue up. It ends with the scope that made it.
pub fn serial<Work: Future<Output = ()>>(work: impl Fn() -> Work + 'static) -> impl Fn() + Clone + 'static {
    let (is_wanted, is_running, scope) = (create_signal(false), create_signal(false), use_current_scope());
    let work = Rc::new(work);
    move || {
        is_wanted.set_silent(true);
        if is_running.replace_silent(true) {
            return;
        }
        let work = work.clone();
        scope.run_in(|| {
            spawn_local_scoped(async move {
                while is_wanted.replace_silent(false) {
                    work().await;
                }
                is_running.set_silent(false);
            });
        });
    }
}
