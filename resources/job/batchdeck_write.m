function batchdeck_write(file, text)
stream = fopen(file, 'w');
if stream < 0 || fprintf(stream, '%s', text) < numel(text) || fclose(stream) ~= 0
    error('Cannot write %s', file);
end
end
