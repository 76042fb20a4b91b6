//! With NVIDIA's own driver, WebKitGTK draws a blank window on X11 and is disconnected on Wayland.

use std::env;
use std::path::Path;

/// Must run before any thread starts. What the user has set stands.
#[expect(unsafe_code)]
pub fn work_around() {
    let is_set = |name: &str| env::var_os(name).is_some();
    let backend = env::var("GDK_BACKEND").unwrap_or_default();
    let name = switch(is_set("WAYLAND_DISPLAY"), &backend);
    if Path::new("/proc/driver/nvidia/version").exists() && !is_set(name) {
        // SAFETY: no other thread exists yet that could read the environment.
        unsafe { env::set_var(name, "1") };
    }
}

/// GTK prefers Wayland unless `GDK_BACKEND` puts X11 first.
fn switch(has_wayland: bool, gdk_backend: &str) -> &'static str {
    match has_wayland && !gdk_backend.starts_with("x11") {
        true => "__NV_DISABLE_EXPLICIT_SYNC",
        false => "WEBKIT_DISABLE_DMABUF_RENDERER",
    }
}

#[cfg(test)]
mod tests {
    use super::switch;

    #[test]
    fn the_renderer_is_given_up_only_on_x11() {
        assert_eq!([switch(true, ""), switch(true, "wayland,x11")], ["__NV_DISABLE_EXPLICIT_SYNC"; 2]);
        assert_eq!([switch(false, ""), switch(true, "x11")], ["WEBKIT_DISABLE_DMABUF_RENDERER"; 2]);
    }
}
