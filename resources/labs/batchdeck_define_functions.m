function batchdeck_define_functions(script)
% Defines a rewritten script's functions in Octave, wherever they appear in it, and makes the staged copies of files
% override their originals. Octave would always prefer files in the current directory to those on the path.
if ~exist('OCTAVE_VERSION', 'builtin')
    return
end
scripts = batchdeck_state('scripts');
if ~exist('batchdeck_is_defined')
    eval('function batchdeck_is_defined(), end');
    cellfun(@define_forwarder, batchdeck_originals());
    cellfun(@source, scripts);
end
if nargin > 0 && exist([script '.functions'], 'file') && ~(numel(scripts) > 0 && strcmp(scripts{end}, [script '.functions']))
    source([script '.functions']);
    batchdeck_state('scripts', [setdiff(scripts, {[script '.functions']}, 'stable'), {[script '.functions']}]);
end
end

function define_forwarder(original)
[~, name] = fileparts(original);
staged_name = ['batchdeck_staged_' name];
if ~isvarname(name) || ~is_same_file(file_in_loadpath([name '.m']), original)
    return
elseif ~isempty(file_in_loadpath([staged_name '.functions']))
    eval(sprintf('function %s(), evalin(''caller'', ''%s''); end', name, staged_name));
else
    eval(sprintf('function varargout = %s(varargin), [varargout{1:nargout}] = %s(varargin{:}); end', name, staged_name));
end
end
