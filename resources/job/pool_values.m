function values = pool_values()
% Loads the task results of a Batchdeck pool from the file "values" in this directory: one cell per
% task, which is empty where it has no result. Several outputs of one task are a cell array.
values = {};
stream = fopen(fullfile(fileparts(mfilename('fullpath')), 'values'), 'r');
temporary_file = [tempname '.mat'];
% A line of "FIRST COUNT SIZE" starts each record. Later records override earlier ones.
while true
    line = fgets(stream);
    if ~ischar(line) || line(end) ~= char(10)
        break
    end
    header = sscanf(line, '%d');
    record = fread(stream, header(3), '*uint8');
    tasks = header(1) + (0:header(2) - 1);
    if header(1) == 0
        values(end + 1:header(2)) = {[]};
        values = values(1:header(2));
    elseif header(3) == 0
        values(tasks) = {[]};
    elseif numel(record) == header(3)
        temporary_stream = fopen(temporary_file, 'w');
        fwrite(temporary_stream, record);
        fclose(temporary_stream);
        saved = load(temporary_file);
        delete(temporary_file);
        if ~iscell(saved.outputs)
            saved.outputs = num2cell(saved.outputs);
        end
        values(tasks) = saved.outputs;
    end
end
fclose(stream);
end
