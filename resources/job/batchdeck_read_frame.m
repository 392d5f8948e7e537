function [kind, a, b, first_part, second_part] = batchdeck_read_frame()
% Reads a frame from the runner, which sends one only on request. kind is empty once the runner has closed the pipe.
stream = fopen('/dev/fd/3', 'r');
header = fread(stream, [1, 80], '*char');
if numel(header) < 80
    header = ' 0 0 0 0 0';
end
space_index = find(header == ' ', 1);
kind = header(1:space_index - 1);
numbers = sscanf(header(space_index:end), '%f');
a = numbers(1);
b = numbers(2);
first_part = fread(stream, [1, numbers(3)], '*char');
second_part = fread(stream, [1, numbers(4)], '*char');
fclose(stream);
end
