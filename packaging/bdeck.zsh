#compdef bdeck
local -a found=(${(f)"$(bdeck --complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
if (( ! $#found )); then
    _files
elif [[ $found[1] == *= ]]; then
    compadd -S '' -a found
else
    compadd -a found
fi
