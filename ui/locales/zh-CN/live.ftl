## Beside a running DSH

dsh-connected =
    { $count ->
        [0] DSH 正在运行，已连接
       *[other] DSH 已连接，{ $count } 项更改等待中
    }
dsh-not-running =
    { $count ->
        [0] DSH 未运行
       *[other] DSH 未运行，{ $count } 项更改等待中
    }
dsh-running =
    { $count ->
        [0] DSH 正在运行
       *[other] DSH 正在运行，{ $count } 项更改等待中
    }
dsh-unseen =
    { $count ->
        [0] 无法判断 DSH 是否在运行
       *[other] DSH 状态未知，{ $count } 项更改等待中
    }
activity-interrupted = 已中断
activity-loaded = 已加载
fact-in-dsh = DSH 中
activity-queued = 有更改等待中
activity-running = 运行中
need-approval = 需要批准
need-plan-review = 计划待审阅
need-question = 有问题待回答
news-of-subagent = { $news } · “{ $title }”的子代理
open-in-dsh = 在 DSH 中打开
open-new-tab = 打开新标签页
opened-in-dsh = 已在 DSH 中打开“{ $title }”
shown-in-dsh = 已打开的 DSH 页面现在显示“{ $title }”
look-for = 请在 DSH 的“{ $workspace }”下找到“{ $title }”
restored-for-dsh = 已将它从归档中恢复，以便在 DSH 中显示。
copy-title = 复制标题
release = 从 DSH 中释放
released = 已从 DSH 的内存中释放{ $subject }
stop-turn = 停止本轮
turn-over = 本轮已经结束
turn-stopped = 已停止本轮

## The queue

queue = 等待中的更改
queue-cancelled = 已取消等待中的更改
queue-empty = 没有等待中的更改
queue-empty-advice = 暂时无法安全执行的更改会在这里等待，时机合适时自动执行。
route-disk = DSH 未运行，更改会立即生效。
route-live = 伴侣插件已连接，更改会立即生效。
route-beside = 这个 DSH 只占用它自己的对话，对其他对话的更改会立即生效。
route-queue = 未安装伴侣插件时，更改要等 DSH 退出后才会执行。
cancel-waiting = 取消等待中的更改
changes-waiting = 此对话有 { $count } 项更改在等待
some-waiting = 另有 { $count } 个在等待。{ $reason }
waiting-title = 等待更改标题
waiting-to = 等待{ $change }
waiting-to-undo = 等待撤销：{ $change }
to-archive = 归档{ $subject }
to-delete = 将{ $subject }移到回收站
to-delete-permanently = 永久删除{ $subject }
to-enlist = 将{ $subject }加入 DSH 的列表
to-run = 运行{ $subject }
to-version = 创建版本{ $subject }
to-move = 将{ $subject }移动到“{ $workspace }”
to-pin = 置顶{ $subject }
to-rename = 将对话重命名为{ $subject }
to-sync = 同步记录
to-repair = 修复{ $subject }
to-relink = 重新关联“{ $workspace }”
to-reorder = 调整{ $subject }的顺序
to-restore = 恢复{ $subject }
to-unpin = 取消置顶{ $subject }
until-companion = 将在伴侣插件连接或 DSH 退出后执行。
until-dsh-quits = 将在 DSH 退出几秒后执行。
until-shortly = 将在 DSH 允许时立即执行。
until-turn-ends = 将在 DSH 完成本轮后执行。
delete-again = 仍然删除
keep = 保留
try-again = 重试
confirm-closed = DSH 已退出…
closed-heading = DSH 已经退出了吗？
closed-why = Moorage 看不到哪些程序在使用此主目录（例如它位于 WSL 或网络共享中，或 DSH 以其他用户身份运行）。运行中的 DSH 会覆盖更改，请先将其退出。你的确认在十分钟内有效。
confirm-no-second = 没有其他 DSH…
second-heading = 只有这一个 DSH 在运行吗？
second-why = 除了已连接的 DSH，还有一个疑似 DSH 的程序在运行，但 Moorage 无法读取它的信息。如果另一个 DSH 也在使用此主目录，它会覆盖更改，请先将其退出。你的确认在十分钟内有效。
second-no = 只有这一个，执行更改
until-no-second-dsh = 可能还有另一个 DSH 在使用此主目录。它退出或你确认没有其他 DSH 后即会执行。
closed-no = 继续等待
closed-yes = 已退出，执行更改

## The companion

companion = 伴侣插件
companion-offer = 要在 DSH 运行时直接操作吗？
companion-why = 运行中的 DSH 会覆盖来自外部的更改，所以更改要等它退出后才能执行。安装伴侣插件后，更改会立即生效。你还可以在这里答复请求、回复对话。
companion-what = 伴侣插件是在 DSH 内运行的小插件，替 Moorage 执行更改。它只接受本机当前用户的请求。
companion-where = 它会在 DSH 主目录中添加一个文件夹，并在 DSH 的补丁文件中添加一个条目。
companion-removable = 随时可以在设置中一键移除。
companion-install = 安装
companion-decline = 不用了
companion-removed = 已移除伴侣插件
companion-remove = 移除
companion-set-up = 安装伴侣插件…
companion-installed = 已安装伴侣插件
companion-installed-next = DSH 加载它之后，等待中的更改会立即执行。
companion-absent = 未安装
companion-connected = 已安装，已连接
companion-outdated = DSH 仍在运行旧版伴侣插件。如果一直如此，请重启 DSH。
companion-idle = 已安装，将在 DSH 启动时连接。
companion-not-loaded = DSH 尚未加载伴侣插件。如果一直如此，请重启 DSH。

## What a change would end

problem-terminal-open = 此对话中有打开的终端，这项更改会将其结束。
problem-job-running = 此对话有后台任务正在运行，这项更改会将其结束。
problem-shell-open = 模型在此对话中开着一个 Shell，这项更改会结束它以及其中运行的程序。
problem-prompt-queued = 此对话有排队中的消息。请先在 DSH 中发送或移除它。
problem-task-scheduled = 此对话有定时任务，这项更改会使其停止。
until-terminal-closes = 这会结束一个打开的终端。在 DSH 中关闭终端后即会执行。
until-job-ends = 这会结束一个后台任务。任务完成后即会执行。
until-shell-ends = 这会结束模型的 Shell 以及其中运行的程序。DSH 退出后即会执行。
until-prompt-goes = 此对话有排队中的消息。在 DSH 中发送或移除该消息后即会执行。
until-companion-updates = 将在 DSH 加载更新后的伴侣插件后执行。如果一直如此，请重启 DSH。
keep-running = 保持运行
end-terminals-offer = 结束终端…
end-terminals-heading = 要结束{ $subject }的终端吗？
end-terminals-why = DSH 必须先从内存中释放对话，这会结束它的终端以及其中运行的所有命令。撤销无法恢复它们。
end-terminals-or-wait = 如果继续等待，在 DSH 中关闭这些终端后，更改即会执行。
end-terminals-confirm = 结束并继续
end-jobs-offer = 结束后台任务…
end-jobs-heading = 要结束{ $subject }的后台任务吗？
end-jobs-why = 模型在后台启动的命令仍在运行，这项更改会将其结束。撤销不会重新启动它们。
end-jobs-or-wait = 如果继续等待，这些任务完成后，更改即会执行。
end-shells-offer = 结束 Shell…
end-shells-heading = 要结束{ $subject }中模型的 Shell 吗？
end-shells-why = 模型会在各条命令之间保留一个 Shell。这项更改会结束它，以及仍在其中运行的服务或其他程序。模型的下一条命令会使用新的 Shell。
end-shells-or-wait = 如果继续等待，DSH 退出后，更改即会执行。
end-running-heading = 要结束{ $subject }中正在运行的程序吗？
end-running-or-wait = 如果继续等待，终端关闭且后台任务完成后，更改即会执行。
stop-tasks-offer = 停止任务…
stop-tasks-heading = 要停止{ $subject }的定时任务吗？
stop-tasks-why = 对话被归档或删除期间，它的定时任务不会执行，到期的任务可能被错过。DSH 会保留任务，恢复对话后它会重新生效。
stop-tasks-unknown = 无法读取 DSH 的定时任务列表，因此任何对话都可能有定时任务。
stop-tasks-confirm = 停止并继续
stop-running-too = 同时结束终端、后台任务和 Shell，并停止定时任务
problem-schedule-unreadable = 无法读取 DSH 的定时任务列表，这项更改可能会使其中的任务停止。
webview-missing = Moorage 需要 Microsoft Edge WebView2 运行时。请从 https://developer.microsoft.com/microsoft-edge/webview2 安装，然后重新打开 Moorage。
