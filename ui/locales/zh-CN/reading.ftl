## Tool calls

did-read = 读取
did-search = 搜索
did-edit = 修改了
did-create = 新建了
did-write = 写入了
meant-edit = 修改
meant-write = 写入
did-command = 命令
did-code = 代码
did-web-search = 搜索网页
did-web-fetch = 打开网页
did-todos = 待办
did-plan = 提出计划
did-ask = 提问
did-present = 交付
tool-exit = 退出 { $status }
tool-raw = 查看原始调用
copy-json = 复制 JSON
todos-done = 已完成 { $done }/{ $total }
todo-open = 未开始
todo-doing = 进行中
todo-done = 已完成
question-skipped = 已跳过
show-all-lines = 显示其余 { $count } 行
open-subagent-for-rest = 打开子代理查看其余内容
run-read = 读取 { $count } 个文件
run-searched = 搜索 { $count } 次
run-edited = 修改 { $count } 个文件
run-ran = 运行 { $count } 条命令
run-web = 访问网络 { $count } 次
run-other = 其他调用 { $count } 次
run-failed = { $count } 个失败
run-comma = ，
list-comma = 、
duration-seconds = { $seconds } 秒
duration-minutes = { $minutes } 分 { $seconds } 秒
duration-hours = { $hours } 小时 { $minutes } 分

## Reading

detail = 显示
detail-messages = 仅消息
detail-work = 含工具调用
detail-context = 含工具调用和上下文
facts = 对话信息
previous-prompt = 上一条提示词
next-prompt = 下一条提示词
read-trashed = 查看
is-in-trash = 已于 { $when } 移入回收站。
not-in-trash = 它已不在回收站中。

## Changes to files

tab-changes = 改动
show-changes = 显示改动的文件
file-count = { $count } 个文件
changes-order = 改动的分组方式
by-file = 按文件
by-turn = 按轮次
changes-layout = 差异的显示方式
unified = 合并
side-by-side = 并排
fold-files = 折叠全部文件
unfold-files = 展开全部文件
file-new = 新建
file-overwritten = 已覆盖
file-removed = 已删除
file-as-before = 已改回
filter-files = 按名称筛选文件
no-file-matches = 没有名称包含该内容的已更改文件。
turn-by-subagent = 第 { $turn } 轮 · 子代理
show-in-conversation = 在对话中查看这次修改
copy-lines-before = 复制这些行修改前的内容
copy-file-before = 复制修改前的全文
who-changed-it = 哪些对话改过这个文件？
save-patch = 保存补丁…
save-turn-patch = 保存本轮的补丁…
save-file-patch = 保存此文件的补丁…
patch-saved = 已保存补丁
patch-leaves-out = 未包含项目文件夹之外、另有其他改动或日志记录不足的文件：{ $names }
commands-ran = 运行过 { $count } 条命令。命令造成的改动不在日志中，这里不会显示。
commands-ran-short = 运行过 { $count } 条命令
no-changes = 没有修改任何文件
no-changes-advice = 这个对话及其子代理修改的文件会显示在这里。
files-note-named = 版本不会回滚文件。这些文件仍保留之后各轮的改动：{ $names }
problem-no-such-file = 该文件已不存在。
problem-nothing-to-patch = 没有可保存的补丁：这些文件在对话的文件夹之外，或日志记录不足。

## Search

search-file = 文件
search-by-file = 查找改过某个文件的对话
search-file-hint = 改过的文件或文件夹
search-between = 指定日期…
search-first-day = 开始日期
search-last-day = 结束日期
search-try = 试试
search-in-other-versions = 其他版本中也有
