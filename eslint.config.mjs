import js from '@eslint/js'
import globals from 'globals'

export default [
  { ignores: ['target/', 'src-tauri/gen/'] },
  js.configs.recommended,
  { ignores: ['ui/'], languageOptions: { globals: globals.node } },
  { files: ['ui/**/*.js', 'tests/window/**/*.js', '**/client.js'], languageOptions: { globals: globals.browser } },
]
