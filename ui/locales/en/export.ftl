## Export

action-export = Export as Markdown…
copy-markdown = Copy as Markdown
copy-prompt-markdown = Copy the prompt as Markdown
copy-reply-markdown = Copy the reply as Markdown
copy-reasoning-markdown = Copy the reasoning as Markdown
copy-code = Copy the code block
copied-markdown = Copied as Markdown
export-heading = Export as Markdown
exported =
    { $count ->
        [one] Exported 1 conversation
       *[other] Exported { $count } conversations
    }
some-not-exported = { $count } not exported. { $reason }
export-file = File
export-folder = Folder
export-not-shown = Not shown
export-tool = Tool
export-unfinished = The turn did not finish
problem-export-into-home = An export cannot go among DSH’s or Moorage’s own files. Choose another place.
