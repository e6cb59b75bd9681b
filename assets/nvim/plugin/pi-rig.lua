vim.api.nvim_create_user_command("PiPrompt", function(command)
  require("pi-rig").prompt(command.args)
end, { nargs = "*", desc = "Send a prompt to Pi" })

vim.api.nvim_create_user_command("PiSelection", function(command)
  require("pi-rig").selection(command.args, command.line1, command.line2)
end, { nargs = "*", range = true, desc = "Send a prompt and the selected lines to Pi" })

vim.api.nvim_create_user_command("PiBuffer", function(command)
  require("pi-rig").buffer(command.args)
end, { nargs = "*", desc = "Send a prompt and the whole buffer to Pi" })
