function settings = batchdeck_settings(settings)
% Gets or sets the session settings that affect the behavior of code: warnings, environment variables,
% and in Octave the display format and the options of lsode and quad.
is_octave = exist('OCTAVE_VERSION', 'builtin');
options = [repmat({'lsode_options'}, 1, 8), repmat({'quad_options'}, 1, 2)
    {'absolute tolerance', 'relative tolerance', 'integration method', 'initial step size', 'maximum order', ...
    'maximum step size', 'minimum step size', 'step limit', 'absolute tolerance', 'relative tolerance'}];
if nargin == 0
    settings = struct('warnings', warning(), 'environment', {batchdeck_state('environment')}, 'format', '', 'options', {{}});
    if is_octave
        settings.format = format();
        settings.options = cellfun(@feval, options(1, :), options(2, :), 'UniformOutput', false);
    end
    return
end
warning('on', 'all');
warning(settings.warnings);
cellfun(@setenv, settings.environment(:, 1), settings.environment(:, 2));
if is_octave
    format(settings.format);
    cellfun(@feval, options(1, :), options(2, :), settings.options);
end
end
