//! The line to the shell.

use api::{Call, Code, EngineEvent, Problem};
use js_sys::{JSON, Reflect, Uint8Array};
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = ["__TAURI__", "core"])]
    async fn invoke(command: &str, arguments: JsValue) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch, js_namespace = ["__TAURI__", "event"])]
    async fn listen(name: &str, handler: JsValue) -> Result<JsValue, JsValue>;
}

pub async fn call<C: Call>(call: C) -> Result<C::Reply, Problem> {
    let request: api::Request = call.into();
    let arguments = JSON::parse(&serde_json::json!({ "request": request }).to_string()).map_err(problem)?;
    let reply = invoke("call", arguments).await.map_err(problem)?;
    rmp_serde::from_slice(&Uint8Array::new(&reply).to_vec())
        .map_err(|error| Problem::from(Code::Internal).because(error.to_string()))
}

/// Calls `handler` for as long as the page lives.
pub async fn on_event(handler: impl Fn(EngineEvent) + 'static) -> Result<(), Problem> {
    let handler = Closure::<dyn Fn(JsValue)>::new(move |message| {
        if let Some(event) = Reflect::get(&message, &"payload".into()).ok().and_then(|payload| decode(&payload)) {
            handler(event);
        }
    });
    listen(api::EVENT_NAME, handler.into_js_value()).await.map(drop).map_err(problem)
}

fn decode<T: DeserializeOwned>(value: &JsValue) -> Option<T> {
    serde_json::from_str(&JSON::stringify(value).ok()?.as_string()?).ok()
}

/// The shell rejects with a `Problem`. Tauri itself rejects with a string.
fn problem(error: JsValue) -> Problem {
    decode(&error).unwrap_or_else(|| Problem::from(Code::Internal).because(format!("{error:?}")))
}
