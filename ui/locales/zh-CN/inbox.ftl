## The inbox

inbox = 收件箱
inbox-empty = 没有需要你处理的事
inbox-empty-advice = DSH 向你提出的请求、正在进行和已经完成的工作都会出现在这里。
inbox-more = 显示更多
inbox-recent = 最近
inbox-waiting = 待你处理
unread = 未读
mark-all-read = 全部标为已读
mark-read = 标为已读
mark-unread = 标为未读
glimpse-prompt = 你：{ $text }
glimpse-thinking = 正在思考…
started-at = { $when }开始

## Requests

next-request = 转到下一个请求
a-subagent = 子代理
answer-needs-companion = 在这里答复需要伴侣插件。
answer-in-dsh = 此请求只能在 DSH 中答复。
answer-other = 其他回答…
answer-text = 你的回答…
blanks = { $count } 个空格或换行
call-ambiguous = 模型给 { $count } 个调用用了同一个 ID，因此批准的可能是其中任何一个。
call-unknown = Moorage 找不到此请求对应的调用。请先在 DSH 中查看，再决定是否允许。
choose-several = 可多选
command-lines = 共 { $count } 行
hidden-character = 不可见或会改变文字方向的字符
permission-full = 要在沙箱之外运行 { $tool }，并允许它完全访问这台电脑吗？
permission-none = 要运行 { $tool } 吗？
permission-other = 要以“{ $permission }”权限运行 { $tool } 吗？
permission-workspace = 要运行 { $tool }，并允许它修改项目文件夹中的文件吗？
plan-approve = 批准
plan-ask-changes = 要求修改
plan-changes = 需要修改什么？
plan-keep = 继续规划
plan-source = 源文本
questions-hint = 共 { $count } 个问题，按 { $keys } 发送
request-allow = 允许一次
request-answer = 发送回答
request-more = 下方还有
request-of = 该请求来自“{ $title }”。
request-reason = 理由
request-reject = 拒绝
tool-waiting = 等你答复
problem-answer-unconfirmed = DSH 没有确认你的答复。如果请求仍在等待，请再答复一次。
problem-bad-answer = 这不是对此请求的完整答复。
problem-request-gone = 该请求已不再等待，你的答复没有发送。它已在别处得到答复，或已被替换。

## Replies

reply = 回复
reply-after-turn = 在本轮之后回复…
reply-archived = 恢复此对话后即可回复。
reply-discard = 丢弃
reply-discarded = 已丢弃该回复
reply-dropped = 未发送
reply-dropped-why = 还没轮到它，它就离开了 DSH 的队列，例如 DSH 退出时。
reply-put-back = 放回输入框
reply-keys = 按 Enter 发送，按 Shift+Enter 换行。
reply-needs-companion = 在这里回复需要伴侣插件。
reply-needs-dsh = 启动 DSH 后即可回复。
reply-placeholder = 回复…
reply-send = 发送
reply-sending = 正在发送…
reply-is-no-command = 命令只能在 DSH 中使用。这段内容会作为普通文本发给模型。
reply-sent-before = DSH 已经收到这条回复，因此没有重复发送。
reply-stop = 停止
prompt-queued = 排队中
prompts-held = 排队的内容会在你的下一条回复之前发出，除非先在 DSH 中移除。
problem-dsh-cannot-load = DSH 无法加载此对话。
at-work = 正在工作…
go-on = 继续
go-on-prompt = 继续。
retry = 重试
problem-empty-reply = 回复不能为空。
problem-prompts-wait = 此版本正在等待运行。请先运行或取消，再回复。
problem-reply-too-long = 回复不能超过 1 MiB。
problem-reply-unconfirmed = DSH 没有确认你的回复。可以原样再发一次，它仍然只会送达一次。
problem-subagent-takes-no-reply = 子代理不接受回复。请在它所属的对话中回复。
