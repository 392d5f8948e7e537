function batchdeck_check_spmd(mode)
% Octave runs an spmd block that was not rewritten once, in the driver, which drops the work of the other labs.
% This fails the job instead, also if the program catches the error.
%   stack    from a lab function: whether a caller is inside such a block
%   loaded   at the end: whether a function was loaded that has such a block without any lab function
if batchdeck_state('number') > 0
    return
elseif strcmp(mode, 'stack')
    for frame = reshape(dbstack('-completenames'), 1, [])
        blocks = find_blocks(frame.file);
        index = find([blocks.first_line] <= frame.line & frame.line <= [blocks.last_line], 1);
        if ~isempty(index)
            error('batchdeck:refused', '%s', report_block(frame.file, blocks(index)));
        end
    end
    return
end
files = list_loaded_files();
for file = files
    blocks = find_blocks(file{1});
    blocks = blocks(~[blocks.uses_labs]);
    if ~isempty(blocks) && (~has_staged_copy(file{1}) || may_have_handle(file{1}, files))
        fprintf(2, 'error: %s\n', report_block(file{1}, blocks(1)));
        return
    end
end
end

function has_copy = has_staged_copy(file)
has_copy = any(cellfun(@(original) is_same_file(original, file), batchdeck_originals()));
end

function has_handle = may_have_handle(file, loaded_files)
% Octave loads the original of a staged copy for any call, and runs it only through a handle.
[~, name] = fileparts(file);
driver = getenv('BATCHDECK_FILE');
if driver(1) ~= '/'
    driver = fullfile(getenv('BATCHDECK_FOLDER'), driver);
end
code = cellfun(@batchdeck_read_code, [loaded_files, {driver}], 'UniformOutput', false);
has_handle = ~isempty(regexp([code{:}], ['@\s*' name '(?!\w)|str2func'], 'once'));
end

function message = report_block(file, block)
[~, name] = fileparts(file);
message = sprintf(['The spmd block on line %d of %s.m would run on only one lab, because it was not prepared for ' ...
    'the pool. Attach its file with --attach, and keep the block out of eval and classdef'], ...
    block.first_line, strrep(name, 'batchdeck_staged_', ''));
batchdeck_write([getenv('BATCHDECK_FOLDER') '/task-output/' getenv('BATCHDECK_TASK') '.error'], [message char(10)]);
end

function files = list_loaded_files()
files = cell(1, 0);
if ~exist('OCTAVE_VERSION', 'builtin')
    files = reshape(inmem('-completenames'), 1, []);
    return
end
symbols = feval('__dump_symtab_info__');
entries = struct2cell(symbols.function_info);
entries = [entries{:}];
definitions = {entries.function_on_path};
groups = {entries.private_functions, entries.class_methods};
for group = groups(cellfun('isclass', groups, 'struct'))
    definitions = [definitions, reshape(struct2cell(group{1}), 1, [])]; %#ok<AGROW>
end
for definition = definitions(cellfun('isfield', definitions, repmat({'user_code'}, size(definitions))))
    if ~definition{1}.system_fcn_file
        files{end + 1} = definition{1}.user_code.m_file_name; %#ok<AGROW>
    end
end
for script = definitions(cellfun('isfield', definitions, repmat({'m_file_name'}, size(definitions))))
    files{end + 1} = script{1}.m_file_name; %#ok<AGROW>
end
files = files(cellfun('isempty', strfind(files, '/.batchdeck/')));
end

function blocks = find_blocks(file)
persistent cached_files cached_blocks
index = find(strcmp(file, cached_files), 1);
if ~isempty(index)
    blocks = cached_blocks{index};
    return
end
blocks = struct('first_line', {}, 'last_line', {}, 'uses_labs', {});
if exist(file, 'file') == 2 && ~isempty(strfind(fileread(file), 'spmd'))
    blocks = parse_blocks(batchdeck_read_code(file), blocks);
    % A block in the text of an eval is never rewritten.
    text = fileread(file);
    text(double(text) > 127) = ' ';
    for start = regexp(text, '(?m)^[^%#\n]*\<eval\w*\s*\([^\n]*\<spmd\>')
        line = 1 + nnz(text(1:start) == char(10));
        blocks(end + 1) = struct('first_line', line, 'last_line', line, 'uses_labs', true); %#ok<AGROW>
    end
end
cached_files{end + 1} = file;
cached_blocks{end + 1} = blocks;
end

function blocks = parse_blocks(code, blocks)
% Inside brackets, "end" is an index.
depths = cumsum(ismember(code, '([{') - ismember(code, ')]}'));
[keywords, starts] = regexp(code, ['(?<![\w.])(spmd|parfor|for|while|if|switch|try|do|unwind_protect|until|' ...
    'end(spmd|parfor|for|while|if|switch|_try_catch|_unwind_protect)?)(?!\w)'], 'match', 'start');
keywords = keywords(depths(starts) == 0);
starts = starts(depths(starts) == 0);
nesting = cumsum(1 - 2 * (strncmp(keywords, 'end', 3) | strcmp(keywords, 'until')));
lines = 1 + cumsum(code == char(10));
for k = find(strcmp(keywords, 'spmd'))
    last = min([starts(k + find(nesting(k + 1:end) < nesting(k), 1)), numel(code)]);
    lab_call = regexp(code(starts(k):last), '(?<![\w.])(labindex|numlabs|lab[A-Z]\w+|gop|gplus|gcat|codistributed)(?!\w)', 'once');
    blocks(end + 1) = struct('first_line', lines(starts(k)), 'last_line', lines(last), 'uses_labs', ~isempty(lab_call)); %#ok<AGROW>
end
end
