// Included by the window and by the shell, which words notifications and the tray.

macro_rules! catalog {
    ($language:literal) => {
        catalog!($language: "window", "changes", "erase", "export", "findings", "health", "live", "log-findings")
    };
    ($language:literal: $($area:literal),+) => {
        concat!($(include_str!(concat!($language, "/", $area, ".ftl"))),+)
    };
}

const ENGLISH_SOURCE: &str = catalog!("en");
const CHINESE_SOURCE: &str = catalog!("zh-CN");
