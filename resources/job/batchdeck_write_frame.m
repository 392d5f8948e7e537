function batchdeck_write_frame(kind, a, b, varargin)
% Sends a frame of up to three parts to the runner; see docs/pool-protocol.md. No stream stays open, since the
% user's code may call fclose('all').
batchdeck_exit_if_forked();
parts = [varargin, {'', '', ''}];
if exist('OCTAVE_VERSION', 'builtin')
    fflush(stdout);
else
    for k = find(cellfun(@ischar, parts))
        parts{k} = unicode2native(parts{k}, 'UTF-8');
    end
end
stream = fopen('/dev/fd/4', 'w');
fprintf(stream, '%-79s\n', sprintf('%s %d %d %d %d %d', kind, a, b, numel(parts{1}), numel(parts{2}), numel(parts{3})));
for k = 1:numel(varargin)
    fwrite(stream, parts{k});
end
fclose(stream);
end
