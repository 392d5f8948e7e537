function text = batchdeck_mfilename(option)
% Returns what mfilename would return in the original of the calling staged copy.
[~, text] = fileparts(evalin('caller', 'mfilename(''fullpathext'')'));
text = strrep(text, 'batchdeck_staged_', '');
for original = batchdeck_originals()
    [directory, name] = fileparts(original{1});
    if nargin > 0 && strcmp(name, text)
        text = [directory '/' name repmat('.m', 1, strcmp(option, 'fullpathext'))];
    end
end
end
