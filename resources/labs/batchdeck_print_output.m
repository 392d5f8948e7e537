function batchdeck_print_output(reply)
% Prints the worker's output in reply.
fprintf(1, '%s', reply.output);
fprintf(2, '%s', reply.errors);
end
