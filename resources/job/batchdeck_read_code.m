function code = batchdeck_read_code(file)
% Returns the text of a .m file without comments and strings, preserving line numbers. Only ASCII matters, and regexp
% rejects invalid UTF-8.
code = fileread(file);
code = regexprep(code(double(code) < 128), '\r\n?', '\n');
[starts, ends] = regexp(code, '(?ms)^[ \t]*[%#]\{[ \t]*$.*?^[ \t]*[%#]\}[ \t]*$');
for k = 1:numel(starts)
    code(starts(k) - 1 + find(code(starts(k):ends(k)) ~= char(10))) = ' ';
end
string_literal = '(?<![\w)\]}.''])''(?:[^''\n]|'''')*+''|"(?:[^"\\\n]|\\.)*+"';
code = regexprep(code, [string_literal '|[%#][^\n]*|(?<=\.\.\.)[^\n]+'], ' ');
end
