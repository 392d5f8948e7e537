function result = batchdeck_random(action, varargin)
% Operations on all the interpreter's random number generators: five in Octave, and one in MATLAB.
%   STATES = save                   their states, as a row of cells
%   restore STATES [MASK]           sets them, or those that MASK selects
%   KEYS = draw                     a key from each, which advances it
%   KEYS = entropy                  keys from the operating system
%   seed KEYS STREAM                sets each to the stream that its key and the numbers STREAM determine
persistent generators parameters
is_octave = exist('OCTAVE_VERSION', 'builtin');
if isempty(generators)
    generators = {@rand};
    parameters = {{}};
    if is_octave
        generators = {@rand, @randn, @rande, @randg, @randp};
        parameters = {{}, {}, {}, {2}, {1e7}};
    end
end
result = cell(size(generators));
is_legacy = is_octave && strcmp(action, 'save') && uses_legacy_generators();
for k = 1:numel(generators)
    generator = generators{k};
    switch action
        case 'save'
            result{k} = save_state(generator, is_octave, is_legacy);
        case 'restore'
            if nargin < 3 || varargin{2}(k)
                restore_state(generator, varargin{1}{k}, is_octave);
            end
        case 'draw'
            result{k} = double(typecast(generator(parameters{k}{:}, 1, 4), 'uint32'));
        case 'entropy'
            source = fopen('/dev/urandom', 'r');
            result{k} = fread(source, [1, 8], 'uint32');
            fclose(source);
        case 'seed'
            key = [varargin{1}{k}, varargin{2}];
            if is_octave
                generator('state', key);
            else
                rng(mod(sum(key(1:end - 1) .* (1000003 + 2 * (1:numel(key) - 1))) + key(end), 2 ^ 32), 'combRecursive');
            end
    end
end
end

function is_legacy = uses_legacy_generators()
% After rand('seed', N), Octave uses its older generators, and only a draw shows that.
twister = rand('state');
seed = rand('seed');
rand();
is_legacy = all(rand('state') == twister);
if is_legacy
    rand('seed', seed);
else
    rand('state', twister);
end
end

function state = save_state(generator, is_octave, is_legacy)
if ~is_octave
    state = rng();
elseif is_legacy
    state = typecast(generator('seed'), 'uint32');
else
    state = generator('state');
end
end

function restore_state(generator, state, is_octave)
if ~is_octave
    rng(state);
elseif numel(state) == 2
    generator('seed', typecast(state, 'double'));
else
    generator('state', state);
end
end
