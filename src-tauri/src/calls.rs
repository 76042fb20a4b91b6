//! The one command that the window can call.

use api::{Code, Problem, Request};
use engine::Service;
use tauri::ipc::Response;
use tauri::{AppHandle, Manager};

use crate::memory;

#[tauri::command]
pub async fn call(app: AppHandle, request: Request) -> Result<Response, Problem> {
    let answered = tauri::async_runtime::spawn_blocking(move || app.state::<Service>().answer(request)).await;
    memory::release_soon();
    match answered {
        Ok(reply) => reply.map(Response::new),
        Err(panic) => Err(Problem::from(Code::Internal).because(panic.to_string())),
    }
}
