## Export

action-export = 导出为 Markdown…
copy-markdown = 复制为 Markdown
copy-prompt-markdown = 复制提示词（Markdown）
copy-reply-markdown = 复制回复（Markdown）
copy-reasoning-markdown = 复制思考过程（Markdown）
copy-code = 复制代码块
copied-markdown = 已复制为 Markdown
export-heading = 导出为 Markdown
exported = 已导出 { $count } 个对话
some-not-exported = 另有 { $count } 个未导出。{ $reason }
export-file = 文件
export-folder = 文件夹
export-not-shown = 未显示
export-tool = 工具
export-unfinished = 本轮未完成
problem-export-into-home = 不能导出到 DSH 或 Moorage 自己的文件中。请选择其他位置。
