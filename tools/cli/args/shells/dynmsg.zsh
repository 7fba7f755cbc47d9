#compdef dynmsg
# Completion for zsh. The program itself knows its commands, options and types.

local -a typed answer
typed=("${(@Q)words[1,CURRENT-1]}" "$PREFIX")
typed=("${(@)typed/#\~\//$HOME/}")
answer=("${(@f)$("$typed[1]" --complete "${(@)typed[2,-1]}" </dev/null 2>/dev/null)}")
compset -P 1 '--[^=]#='
case $answer[1] in
  files) _files ;;
  folders) _files -/ ;;
  words)
    answer=("${(@)${(@)answer[2,-1]%$'\t'}/$'\t'/:}")
    _describe dynmsg answer
    ;;
esac
