function id = submit(cli_arguments)
[id, diagnostics] = batchdeck.internal.bdeck(cli_arguments);
fprintf(2, '%s', diagnostics);
id = strtrim(id);
end
