## Health

health = 健康检查
health-alarm = 此主目录中有问题导致 DSH 无法启动。
health-check-again = 重新检查
health-checked = { $when }检查了 { $count } 个对话
health-empty = 一切正常
health-empty-advice = 你的对话和 DSH 的记录都没有发现问题。
health-checking = 正在检查…
health-checking-advice = 检查不会做任何改动，首次检查需要读取所有对话。你可以先去做别的事。
health-only = 仅显示“{ $title }”的问题。
health-show-all = 显示全部
show-in-health = 查看问题
finding-fix = 修复方式：
finding-option = 可选操作：
finding-safe = 同步即可修复
findings-more = 再显示 { $count } 项（还有 { $hidden } 项）
findings-rest = 显示其余 { $count } 项
sync = 同步记录
sync-hint = 自动修复所有可安全处理的问题，不会丢失内容。
sync-offer = “同步记录”可修复其中 { $count } 项，不会丢失任何内容。
sync-tally = 同步完成：扫描 { $scanned } 个，新增 { $added } 项，移除 { $removed } 项，更正 { $corrected } 项。
action-repair = 修复…
repair = 修复
repair-all = 修复全部 { $count } 项…
repair-count = 修复 { $count } 项
repair-stays = 原文件会保留在 Moorage 的文件夹中。不修复 DSH 就无法启动，因此这项修复不能撤销。
repair-puts-back = 放错位置的对话会同时移回原处，撤销时不会再移走。
repair-final = 损坏的文件会保留在 Moorage 的文件夹中，此操作不能撤销。
repair-undoable = 原文件会保留，此操作可以撤销。
repairing = 正在修复…
repairs-waiting = 有 { $count } 项修复在等待
not-repaired = 未修复{ $subject }
recommended = 推荐
remedies-differ = 分别处理
remedies-differ-means = 各项需要的修复方式不同，将分别采用推荐的方式。如需自行选择，请逐项修复。
loss-none = 修复后，发给模型的历史记录保持不变。
loss-differs = 发给模型的历史记录会有变化。
loss-needs-preview = 日志较大，点击“修复”后才会算出具体的变化。
differences = 历史记录的变化
differences-elsewhere = 另有 { $count } 个对话会有变化，详见各自的问题条目。
difference-turn = 第 { $turn } 轮
difference-lost =
    { $speaker ->
        [model] 不再发送这条回复
        [tool] 不再发送这条工具结果
        [system] 不再发送这条系统提示词
       *[user] 不再发送这条消息
    }
difference-added =
    { $speaker ->
        [model] 新增这条回复
        [tool] 新增这条工具结果
        [system] 新增这条系统提示词
       *[user] 新增这条消息
    }
difference-changed =
    { $speaker ->
        [model] 这条回复会被改写
        [tool] 这条工具结果会被改写
        [system] 这条系统提示词会被改写
       *[user] 这条消息会被改写
    }
difference-moved =
    { $speaker ->
        [model] 这条回复的位置会后移
        [tool] 这条工具结果的位置会后移
        [system] 这条系统提示词的位置会后移
       *[user] 这条消息的位置会后移
    }
difference-unreadable =
    { $speaker ->
        [model] 这条回复之后的一段内容无法读取，也无法找回
        [tool] 这条工具结果之后的一段内容无法读取，也无法找回
        [system] 这条系统提示词之后的一段内容无法读取，也无法找回
       *[user] 这条消息之后的一段内容无法读取，也无法找回
    }
difference-no-start = 开头的内容无法读取，也无法找回
difference-renumbered = 改为第 { $turn } 轮，之后的轮次依次调整
difference-recovered = 找回 { $count } 条消息，从这条开始
difference-uncertain = 无法确定这里替换的是哪些消息，发送的内容可能有出入
difference-more = 还有 { $count } 项
loss-messages = 有 { $messages } 条消息无法保留。
loss-turns = 有 { $turns } 轮对话、{ $messages } 条消息无法保留。
loss-bytes = 将舍弃 { $count } 个无法读取的字节。
loss-versions = 无法并入的内容将另存为 { $count } 个版本。
loss-events = 舍弃的事件数：{ $count }
sentences = { $first }{ $second }
action-relink = 重新关联…
relink = 重新关联
relink-heading = 重新关联“{ $workspace }”
relink-old = 找不到的文件夹
relink-new = 现在的位置
relink-hint = 其中的对话将在你选择的文件夹中继续，此操作可以撤销。
relink-pick-title = 选择项目文件夹
relink-follow =
    { $count ->
        [0] 工作区将改用此文件夹
       *[other] { $count } 个对话将随之迁移
    }
