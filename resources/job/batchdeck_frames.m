function frames = batchdeck_frames(stack)
% The frames of a stack that are not Batchdeck's own, with the names and lines that the user wrote.
frames = struct('file', {}, 'name', {}, 'line', {}, 'column', {});
for frame = reshape(stack, 1, [])
    file = regexprep(frame.file, {'/\.batchdeck/staged/\d+/(batchdeck_staged_)?', '\.functions$'}, {'/', '.m'});
    [name, line_offset] = batchdeck_get_original_name(frame.name);
    if ~isempty(file) && isempty(regexp(file, '/\.batchdeck/|/batchdeck_apply\.m$', 'once'))
        frames(end + 1, 1) = struct('file', file, 'name', name, 'line', frame.line - line_offset, 'column', 1); %#ok<AGROW>
    end
end
frames = frames(:);
end
