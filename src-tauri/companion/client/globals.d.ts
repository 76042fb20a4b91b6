interface Window {
  __ModuleLoader__: { load(module: { id: string; factory: () => object }): void }
}
