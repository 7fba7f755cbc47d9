# Completion for fish. The program itself knows its commands, options and types.

function __dynmsg_complete
    set -l words (commandline -opc | string replace -r '^~/' $HOME/)
    set -l typed (commandline -ct)
    set -l option (string match -r -- '^--[^=]*=' "$typed")
    set -l value (string replace -r -- '^--[^=]*=' '' "$typed")
    set -l answer ($words[1] --complete $words[2..] "$typed" </dev/null 2>/dev/null)
    switch "$answer[1]"
        case files
            set answer (__fish_complete_path "$value")
        case folders
            set answer (__fish_complete_directories "$value")
        case words
            set -e answer[1]
    end
    string join \n -- "$option"$answer
end

complete --command dynmsg --no-files --arguments '(__dynmsg_complete)'
