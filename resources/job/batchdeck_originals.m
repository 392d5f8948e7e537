function paths = batchdeck_originals()
% The files that have a rewritten copy in .batchdeck/staged.
list_file = [getenv('BATCHDECK_FOLDER') '/.batchdeck/staged/originals'];
paths = {};
if exist(list_file, 'file')
    paths = strsplit(strtrim(fileread(list_file)), char(10));
end
end
